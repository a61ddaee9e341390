/* stored_runs.h: keeps what the runs on clean code showed of each test, so that none is lost to
 * a stop, or made again while nothing that the test needs has changed. The first run of the suite
 * is always made: runners learn from it, and a test whose outcome there is another than last time
 * starts over. */
#ifndef KILLRATE_RUN_STORED_RUNS_H
#define KILLRATE_RUN_STORED_RUNS_H

#include "plan/clean.h"
#include "run/carried_runs.h"
#include "store/store.h"

struct stored_runs {
    struct store *store;
    struct clean *clean;
    bool reused;    /* all of them */
    size_t carried; /* else, the tests whose runs outlasted an edit */
    struct stored_runs_head {
        uint64_t identity; /* of the project's files, the conditions and the first run's outcomes */
        uint64_t first_identity;   /* as it was before files changed that no test needs */
        uint64_t code, conditions; /* two parts of the first */
        double suite_ms;
        uint32_t records; /* of packed events */
        bool one_job;
    } head;
};

/* What is known of the last run. All zero if nothing is. */
struct last_run {
    uint64_t code;               /* its hash of the files, if only harmless ones changed since */
    const struct matrix *matrix; /* only if its tests have their keys */
    struct line_moves *moves;
    struct bitset unchanged; /* those of its tests that need nothing that has changed */
};

/* Gives `clean` the stored runs that count, and otherwise the first run alone. `row_keys` are those
 * of the mutants, and `switched` as in struct suite. With `fresh`, no stored run counts. */
bool stored_runs_open(struct stored_runs *runs, struct bytes first_run, double suite_ms,
                      const struct last_run *last, const uint64_t *row_keys, struct bitset switched,
                      bool fresh, struct error *err);
/* Stores the tests that changed, and the events of the task, which may be NULL. */
bool stored_runs_save(struct stored_runs *runs, const struct task *task, struct error *err);

#endif
