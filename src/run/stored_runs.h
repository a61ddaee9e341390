/* stored_runs.h: keeps what the runs on clean code showed of each test, so that none is lost to
 * a stop or made again while nothing changes. The first run of the suite is always made: runners
 * learn from it, and if it finds other tests or outcomes than last time, nothing stored counts. */
#ifndef KILLRATE_RUN_STORED_RUNS_H
#define KILLRATE_RUN_STORED_RUNS_H

#include "plan/clean.h"
#include "store/store.h"

struct stored_runs {
    struct store *store;
    struct clean *clean;
    bool reused;
    struct stored_runs_head {
        uint64_t identity; /* of the project's files, the conditions and the first run's outcomes */
        uint64_t first_identity; /* as it was before files changed that no test needs */
        double suite_ms;
        uint32_t records; /* of packed events */
        bool one_job;
    } head;
};

/* Gives `clean` all stored runs if they count, and otherwise the first run alone. They count if
 * they were made on files with today's hash, or with `earlier_code`, which the caller knows to be
 * as good. With `fresh`, none does. */
bool stored_runs_open(struct stored_runs *runs, struct bytes first_run, double suite_ms,
                      uint64_t earlier_code, bool fresh, struct error *err);
/* Stores the tests that changed, and the events of the task, which may be NULL. */
bool stored_runs_save(struct stored_runs *runs, const struct task *task, struct error *err);

#endif
