/* instrument.h: makes the one build that holds every mutant behind the switch. */
#ifndef KILLRATE_RUNNERS_NATIVE_INSTRUMENT_H
#define KILLRATE_RUNNERS_NATIVE_INSTRUMENT_H

#include "runners/native/toolchain.h"

/* A visit to the counter shows that this line ran. */
struct line_counter {
    uint32_t counter, line;
    const char *file;
};

struct rendered_file {
    const char *path;
    struct bytes content;
};

struct instrumented {
    bool built; /* otherwise every mutant needs a build of its own */
    size_t counters;
    uint32_t *counter_of; /* for each mutant in suite->switched */
    LIST_OF(struct line_counter) line_counters;
    LIST_OF(struct rendered_file) files;
};

/* Rewrites the sources in `workspace` and builds them as `model` says, dropping what the compiler
 * refuses until the rest builds. Fills in suite->switched, and rejects the mutants that do not
 * compile. The result lives in the suite's arena. */
bool instrument(struct suite *suite, const struct toolchain *toolchain, struct workspace *workspace,
                const struct build *model, struct instrumented *result, struct error *err);

#endif
