/* javascript.h: all that the JavaScript runners share. The `tool` of each is a `struct
 * javascript_tool`, and its name is that of the tool's package. */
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
    bool built_in; /* it is a part of Node, and has no package */
    bool isolates; /* no test file needs another to be loaded */
    /* Options that a test script may hold and we must not pass on, divided by '|'. One that ends
     * with '=' takes a value. */
    const char *dropped;
    /* Adds what follows `node` and its flags. */
    void (*command)(struct arena *arena, const struct javascript_call *call, struct strings *argv);
};

bool javascript_detect(const struct runner *self, const struct project *project,
                       const struct settings *settings);
bool javascript_start(const struct runner *self, struct suite *suite, struct error *err);
bool javascript_prepare(struct suite *suite, struct worker *first, struct prepared *prepared,
                        struct error *err);
bool javascript_open(struct worker *worker, struct error *err);
bool javascript_run(struct worker *worker, const struct job *job, struct error *err);
void javascript_reset(struct worker *worker);
void javascript_close(struct worker *worker);
void javascript_stop(struct suite *suite);
bool javascript_gate(struct suite *suite, const struct gate_request *request,
                     struct gate_result *result, struct error *err);

#define JAVASCRIPT_LANGUAGES "javascript|typescript|tsx"
#define JAVASCRIPT_RUNNER                                                                          \
    .languages = JAVASCRIPT_LANGUAGES, .precedence = 15, .imitates = true, .may_skip = true,       \
    .detect = javascript_detect, .start = javascript_start, .open = javascript_open,               \
    .prepare = javascript_prepare, .run = javascript_run, .reset = javascript_reset,               \
    .close = javascript_close, .stop = javascript_stop, .gate = javascript_gate

#endif
