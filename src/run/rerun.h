/* rerun.h: runs tests on clean code, outside a measurement. Nothing is stored. */
#ifndef KILLRATE_RUN_RERUN_H
#define KILLRATE_RUN_RERUN_H

#include "runners/runner.h"

/* A test that fails one time in ten passes this many runs with a chance below 5%. */
#define RERUNS_FOR_CONFIDENCE "29"

struct rerun {
    const struct project *project;
    const struct settings *settings;
    struct progress *progress;
    const struct runner *runner;
};

/* Declares the options that rerun_tests reads; rerun_gate needs only the runners'. */
void rerun_declare(struct arena *arena, struct settings *settings);

/* In the project's own tree, as the runner's `gate` does it. The result has no repeats. */
bool rerun_gate(struct arena *arena, const struct rerun *rerun, const struct gate_request *request,
                struct gate_result *result, struct error *err);

struct rerun_result {
    bool found;         /* the suite has this test */
    struct tally tally; /* a run that gave no result counts nowhere */
    bool failed_in_suite;
    const char *detail; /* of its first failure; may be NULL */
};

struct reruns {
    struct strings tests;
    uint32_t times;
    bool fresh;  /* each test in a process of its own; else together, as the project would */
    bool timing; /* keep the first run's seed, and fail if only the whole suite can run */

    /* Filled in. */
    struct rerun_result *results; /* one for each of `tests` */
    double wall_ms;               /* of the last time */
    double suite_ms;              /* of the run of the whole suite that comes first */
};

/* In a copy, one at a time, with another seed each time. Stops early once every test has failed. */
bool rerun_tests(struct arena *arena, const struct rerun *rerun, struct reruns *reruns,
                 struct error *err);

#endif
