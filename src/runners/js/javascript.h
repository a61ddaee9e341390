/* javascript.h: all that the JavaScript runners share. Each of them is a `struct javascript_tool`.
 */
#ifndef KILLRATE_RUNNERS_JS_JAVASCRIPT_H
#define KILLRATE_RUNNERS_JS_JAVASCRIPT_H

#include "runners/relay/relay.h"

/* What a tool's command is made from. */
struct javascript_call {
    const struct request *request;
    const char *adapters; /* the folder that adapters/javascript is unpacked in */
    const char *program;  /* the script in the tool's package; NULL if it has none */
    /* The test script's and the user's, without those that are dropped. */
    struct strings arguments;
};

struct javascript_tool {
    const char *name;
    bool built_in; /* it is a part of Node, and has no package */
    /* Options that a test script may hold and we must not pass on, divided by '|'. One that ends
     * with '=' takes a value. */
    const char *dropped;
    /* Adds what follows `node` and its flags. */
    void (*command)(struct arena *arena, const struct javascript_call *call, struct strings *argv);
};

bool javascript_detect(const struct javascript_tool *tool, const struct project *project);
bool javascript_start(const struct javascript_tool *tool, struct suite *suite, struct error *err);
bool javascript_open(struct worker *worker, struct error *err);
bool javascript_run(struct worker *worker, const struct job *job, struct error *err);
bool javascript_gate(struct suite *suite, const struct gate_request *selection,
                     struct gate_result *result, struct error *err);

/* The members of a `struct runner` that are the same for all. */
#define JAVASCRIPT_RUNNER                                                                          \
    .languages = "javascript|typescript|tsx", .precedence = 15, .open = javascript_open,           \
    .run = javascript_run, .gate = javascript_gate

#endif
