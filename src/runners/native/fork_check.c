#include "runners/native/fork_check.h"

/* For a slower test, a fork saves less than this check costs. */
enum { SLOWEST_FORKED_MS = 20 };

bool fork_check_allows(const struct run *run, uint32_t place)
{
    const struct matrix *matrix = run->worker->suite->matrix;
    uint32_t t = map_get(&matrix->test_ids, run->native->catalog.cases.items[place].id);
    return run->job->switched && run->job->isolation < ISOLATION_COLD &&
           run->native->clean_work[place].fork != FORK_FAILS &&
           !(matrix->tests.items[t].cost_ms > SLOWEST_FORKED_MS);
}

bool fork_check_red(const struct run *run, uint32_t place, const struct strings *names,
                    struct limit limit, bool *stands, struct error *err)
{
    const struct catalog *catalog = &run->native->catalog;
    _Atomic enum fork_result *known = &run->native->clean_work[place].fork;
    if (*known == FORK_UNCHECKED) {
        struct execution clean = run_plan(
            run, &catalog->programs.items[catalog->cases.items[place].program], names, limit);
        clean.may_fork = true;
        if (!run_tidy(run, err) ||
            !fork_servers_run(&run->state->servers, &clean, NOT_FOUND, NOT_FOUND, err))
            return false;
        enum outcome outcome = execution_judge(&clean, names ? *names->items : NULL, true).outcome;
        *known = clean.forked && outcome == OUTCOME_PASS ? FORK_PASSES : FORK_FAILS;
    }
    *stands = *known == FORK_PASSES;
    return true;
}
