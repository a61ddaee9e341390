/* instrument.h: makes the one build that holds every mutant behind the switch. */
#ifndef KILLRATE_SWITCH_INSTRUMENT_H
#define KILLRATE_SWITCH_INSTRUMENT_H

#include "switch/last_build.h"
#include "workspace/workspace.h"

/* What a compiler said about one line. */
struct complaint {
    const char *path, *message; /* the path is from the root */
    uint32_t line;
    enum {
        COMPLAINT_ERROR,
        COMPLAINT_USE, /* this line uses a template that has an error */
        COMPLAINT_NOTE,
    } kind;
};

/* One attempt at the build. */
struct build_round {
    struct arena *arena;
    const char *setting; /* for the environment of the build, which may run the project's code */
    /* Filled in. */
    const char *failure; /* why it does not build; NULL if it does */
    LIST_OF(struct complaint) complaints;
    struct ids evaluated; /* counters that the compiler came to as it evaluated a constant */
};

struct instrument_request {
    struct arena *arena; /* for the result */
    const struct matrix *matrix;
    struct workspace *workspace;
    const char *languages;     /* divided by '|' */
    struct strings test_code;  /* files that hold only tests, whatever they are called */
    struct strings test_mains; /* files that may do so: they get counters, and no mutants */
    const char *import;        /* the path that sources import the switch by; may be NULL */
    bool keeps_unbuilt;        /* a mutant that the compiler refuses is not rejected */
    struct last_build_source last_build;
    /* Builds what is in `workspace`. Code that does not compile is no error. NULL if the sources
     * run as they are. */
    bool (*build)(void *context, struct build_round *round, struct error *err);
    void *context;
};

/* A visit to the counter shows that this line ran or, with line 0, that the file was loaded. */
struct line_counter {
    uint32_t counter, line;
    const char *file;
};

struct rendered_file {
    const char *path;
    struct bytes content;
};

struct instrumented {
    bool built;          /* otherwise every mutant needs a build of its own */
    const char *failure; /* why it is not */
    struct bitset switched;
    const char **rejections; /* for each mutant: why it cannot be measured, or NULL */
    size_t counters;
    uint32_t *number_of, *counter_of; /* for each mutant in `switched` */
    LIST_OF(struct line_counter) line_counters;
    LIST_OF(struct rendered_file) files;
};

/* Rewrites the sources in the workspace and builds them, dropping what the compiler refuses until
 * the rest builds. */
bool instrument(const struct instrument_request *request, struct instrumented *result,
                struct error *err);

#endif
