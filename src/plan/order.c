/* Each test may pass alone on a mutant and yet fail after another, as when the mutant drops a
 * clean-up. So before a mutant counts as a survivor, the files of its tests run in their own order.
 * If that is red, no single test has the catch, and the cells of those involved are unknown. */
#include "plan/state.h"

/* They start with the first test that may have left something behind. */
static struct ids order_tests(struct arena *arena, const struct plan *plan, uint32_t m)
{
    struct ids tests =
        matrix_tests_of_same_files(arena, plan->matrix, row_of(plan, m)->passed, plan->usable);
    while (abilities_fork(&plan->can) && tests.count && *tests.items < plan->mutants[m].tidy_below)
        tests = (struct ids){ tests.items + 1, tests.count - 1, 0 };
    return tests;
}

static bool may_survive(const struct row *row)
{
    for (size_t i = 0; i < row->cells.count; i++)
        if (row->cells.items[i].outcome != OUTCOME_SKIP)
            return false;
    return true;
}

bool order_is_due(struct arena *arena, const struct plan *plan, uint32_t m)
{
    const struct row *row = row_of(plan, m);
    const struct mutant_state *state = &plan->mutants[m];
    if (!plan->can.isolate || !state->may_leave_state || state->ran_in_order ||
        !row->passed.count || !may_survive(row))
        return false;
    /* Without shortcuts, tests that share a process run just as they would in order. */
    bool ran_so =
        !plan->can.shortcuts && !plan->can.keeps_apart && row->isolation == ISOLATION_SHARED;
    return order_tests(arena, plan, m).count > (ran_so ? row->passed.count + row->cells.count : 1);
}

struct task order_task(struct arena *arena, struct plan *plan, uint32_t m)
{
    struct task task = cells_task(arena, plan, PURPOSE_CHECK, m, order_tests(arena, plan, m));
    task.kind = TASK_ORDER;
    task.isolation = ISOLATION_SHARED;
    return task;
}

void order_record(struct plan *plan, const struct task *task)
{
    uint32_t m = task->mutant;
    size_t red = 0;
    plan->mutants[m].ran_in_order |= !task->stopped;
    while (red < task->tests.count && !task->results[red].confirmed)
        red++;
    if (task->stopped || red == task->tests.count)
        return;
    struct ids involved =
        reach_tests(plan->arena, plan->reach, m, (struct ids){ task->tests.items, red, 0 });
    involved = ids_copy(plan->arena, involved);
    LIST_PUSH(plan->arena, &involved, task->tests.items[red]);
    for (size_t i = 0; i < involved.count; i++)
        cell_set(plan, m, involved.items[i], (struct result){ .outcome = OUTCOME_UNKNOWN });
    LIST_PUSH(plan->arena, &plan->warnings,
              arena_printf(plan->arena,
                           "'%s' fails on '%s' only after other tests, so no one test has that "
                           "catch; the mutant's status is unknown",
                           plan->matrix->tests.items[task->tests.items[red]].id,
                           plan->matrix->mutants.items[m].id));
}
