/* admitting.h: what a measurement for `admit` is asked, and how it keeps to its budget. With a
 * stored matrix of a slow suite, only the test files that bear on the change are loaded. */
#ifndef KILLRATE_RUN_ADMITTING_H
#define KILLRATE_RUN_ADMITTING_H

#include "corpus/changes.h"
#include "plan/plan.h"
#include "reuse/scope.h"
#include "runners/runner.h"

/* A suite that takes this long is not run whole if a stored matrix can stand in for most of it. */
enum { SLOW_SUITE_MS = 3000 };

struct admitting {
    const struct changes *changes;
    const struct matrix *background; /* the stored matrix, if only some files are to be loaded */
    const char *store;               /* that it comes from, or would */
    bool has_stored_ranking;         /* then only a whole matrix replaces the stored one */
    uint32_t runs;                   /* clean runs of each new test */
    /* Called once the tests are listed. */
    bool (*find_added)(void *context, const struct matrix *matrix, double suite_ms,
                       struct ids *added, struct error *err);
    void *context;

    /* Filled in. */
    struct skipped skipped;
    struct ids edited;          /* tests whose own function the change edits */
    struct admission_goal goal; /* `added` is the new tests */
};

/* Whether the stored matrix may serve as the background. */
bool admitting_may_narrow(const struct runner *runner, const struct matrix *stored);
/* Before the runner prepares. Fills in `skipped` and which mutants matter. */
void admitting_narrow(struct admitting *admitting, const struct runner *runner,
                      const struct reuse_scope *scope);
/* After the first run. `spent_ms` has gone on other things, and `limit_ms` is 0 or what the user
 * allows in all. */
bool admitting_aim(struct admitting *admitting, const struct reuse_scope *scope, double suite_ms,
                   double spent_ms, double limit_ms, struct error *err);

#endif
