/* steps.h: the next step toward one test's verdict. */
#ifndef KILLRATE_PLAN_STEPS_H
#define KILLRATE_PLAN_STEPS_H

#include "plan/state.h"

/* The chance that a test which can kill misses a chosen mutant. */
#define MISS_CHANCE 0.7

struct step {
    enum task_kind kind;
    uint32_t mutant;
    bool search;
    struct ids backers; /* other tests, to run in its stead */
    double value;
    struct correction *correction; /* of that value; may be NULL */
    bool finishes;                 /* it is on the way to calling the test a tautology */
};

static inline bool is_neighbour(const struct plan *plan, uint32_t t, uint32_t other)
{
    return text_equal(plan->matrix->tests.items[t].file, plan->matrix->tests.items[other].file);
}

/* Its value is 0 if there is none. */
struct step step_next(struct arena *arena, struct plan *plan, uint32_t test);
/* Whether a timeout of the step is to be no result, and so needs no check at a longer limit. */
bool step_skips_hangs(const struct plan *plan, uint32_t test, struct step step);
/* What the test's coming steps are likely to be. */
bool steps_may_search(const struct plan *plan, uint32_t test);
bool steps_want_load(struct plan *plan, uint32_t test);
bool steps_need_lone_run(struct plan *plan, uint32_t test);
enum own_mutants steps_own_state(struct plan *plan, uint32_t test);

#endif
