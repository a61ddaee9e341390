/* measure.h: a whole measurement, from the project to the stored matrix. */
#ifndef KILLRATE_RUN_MEASURE_H
#define KILLRATE_RUN_MEASURE_H

#include "run/admitting.h"
#include "runners/runner.h"

struct measurement {
    const struct project *project;
    const struct settings *settings;
    struct progress *progress;
    const char *store;           /* where to keep the matrix; NULL for nowhere */
    const struct runner *runner; /* NULL to choose by the settings */
    bool only_traces;            /* run each test once, traced, and no mutant */
    bool checks_own_command;     /* see engine/own_command_check.h */
    struct admitting *admitting; /* may be NULL */
    /* For `prove --quick`; may be NULL. Once the tests are listed, it marks the frozen ones and
     * gives the list whose losses are to be found. */
    bool (*keep_list)(void *context, struct matrix *matrix, struct ids *tests, struct error *err);
    void *context;
};

/* Declares every option that a measurement reads: the runners', the corpus's and the engine's. */
void measure_declare(struct arena *arena, struct settings *settings);
/* Those that matter with `only_traces`. */
void measure_declare_tracing(struct arena *arena, struct settings *settings);
/* Invalid mutants do not make it fail: see corpus_check. */
bool measure(struct arena *arena, const struct measurement *request, struct matrix **matrix,
             struct error *err);

#endif
