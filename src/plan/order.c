/* Each test may pass alone on a mutant and yet fail after another, as when the mutant drops a
 * clean-up. So before a mutant counts as a survivor, the files of its tests run in their own order.
 * If that is red, no single test has the catch, and the cells of those involved are unknown. */
#include <math.h>

#include "plan/state.h"

/* A quicker test costs less to repeat than a task of its own. */
#define SLOW_TEST_MS 50

/* They start with the first test that may have left something behind. */
static struct ids tests_from(struct arena *arena, const struct plan *plan, struct ids passed,
                             uint32_t first)
{
    struct ids tests = matrix_tests_of_same_files(arena, plan->matrix, passed, plan->usable);
    while (plan->can.shortcuts && !plan->can.keeps_files && tests.count && *tests.items < first)
        tests = (struct ids){ tests.items + 1, tests.count - 1, 0 };
    return tests;
}

static struct ids order_tests(struct arena *arena, const struct plan *plan, uint32_t m)
{
    return tests_from(arena, plan, row_of(plan, m)->passed, plan->mutants[m].tidy_below);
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

/* The first test of a run in order is alone, so its result is a cell too. That spares a slow test
 * its second run, if it takes longer than all that follow it. */
bool order_holds_back(struct arena *arena, struct plan *plan, uint32_t m, struct ids *missing,
                      struct task *task)
{
    const struct row *row = row_of(plan, m);
    uint32_t first = NOT_FOUND;
    for (size_t i = 0; first == NOT_FOUND && i < missing->count; i++)
        first = plan->tests[missing->items[i]].starts_order ? missing->items[i] : NOT_FOUND;
    if (first >= plan->mutants[m].tidy_below || !may_survive(row) || row->timed_out.count ||
        row->isolation != ISOLATION_SHARED)
        return false;
    if (missing->count > 1) {
        ids_remove(missing, first);
        return false;
    }
    *task = cells_task(arena, plan, PURPOSE_ROW, m, *missing);
    if (!task->loads) {
        struct ids passed = ids_copy(arena, row->passed);
        ids_insert(arena, &passed, first);
        task->order = tests_from(arena, plan, passed, first);
    }
    return true;
}

static void note_slow_start(struct plan *plan, const struct task *task)
{
    uint32_t first = *task->tests.items;
    plan->tests[first].starts_order =
        plan->exact && plan->can.shortcuts && !plan->can.keeps_files &&
        profile_of(plan, first)->least == ISOLATION_SHARED &&
        2 * estimate_test_ms(plan, first) > fmax(task->expected_ms, 2 * SLOW_TEST_MS);
}

void order_record(struct plan *plan, const struct task *task)
{
    uint32_t m = task->mutant;
    size_t red = 0;
    note_slow_start(plan, task);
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
