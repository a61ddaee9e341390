/* Each test may pass alone on a mutant and yet fail after another, as when the mutant drops a
 * clean-up. So before a mutant counts as a survivor, the files of its tests run in their own order.
 * If that is red, no single test has the catch, and the cells of those involved are unknown. */
#include "plan/state.h"

static bool may_leave_state(const struct row *row, uint32_t t)
{
    return row_has(row, t) && !ids_contain(row->tidy, t);
}

/* With forks, they start with the first test that may have left something behind. None if no test
 * may have. */
static struct ids all_tests(struct arena *arena, const struct plan *plan, const struct row *row)
{
    struct ids tests = matrix_tests_of_same_files(arena, plan->matrix, row->passed, plan->usable);
    size_t first = 0;
    while (first < tests.count && !may_leave_state(row, tests.items[first]))
        first++;
    return first == tests.count || abilities_fork(&plan->can)
               ? (struct ids){ tests.items + first, tests.count - first, 0 }
               : tests;
}

/* After an edit, a test runs again if it is new, or if it may meet or leave state that a new one
 * does. */
static struct ids order_tests(struct arena *arena, const struct plan *plan, uint32_t m)
{
    const struct row *row = row_of(plan, m);
    struct ids all = all_tests(arena, plan, row), tests = { 0 };
    bool meets_new_state = false;
    size_t needed = 0;
    for (size_t i = 0; i < all.count; i++) {
        bool is_new = !ids_contain(row->ordered, all.items[i]);
        bool is_tidy = ids_contain(row->tidy, all.items[i]);
        if (is_new || meets_new_state || !is_tidy)
            LIST_PUSH(arena, &tests, all.items[i]);
        needed = is_new || meets_new_state ? tests.count : needed;
        meets_new_state |= is_new && !is_tidy;
    }
    tests.count = needed;
    return tests;
}

static bool may_survive(const struct row *row)
{
    for (size_t i = 0; i < row->cells.count; i++)
        if (row->cells.items[i].outcome != OUTCOME_SKIP)
            return false;
    return true;
}

void order_note_tidy(struct plan *plan, const struct task *task)
{
    struct row *row = row_of(plan, task->mutant);
    bool matters = may_survive(row);
    for (size_t i = 0; i < task->tests.count; i++)
        if (matters && task->results[i].tidy)
            ids_insert(plan->arena, &row->tidy, task->tests.items[i]);
        else
            ids_remove(&row->tidy, task->tests.items[i]);
}

bool order_is_due(struct arena *arena, const struct plan *plan, uint32_t m)
{
    const struct row *row = row_of(plan, m);
    if (!plan->can.isolate || !row->passed.count || !may_survive(row))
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
    for (size_t i = 0; !task->stopped && i < task->tests.count; i++)
        ids_insert(plan->arena, &row_of(plan, m)->ordered, task->tests.items[i]);
    bitset_add(plan->unsaved, m);
    while (red < task->tests.count && !task->results[red].confirmed)
        red++;
    if (task->stopped || red == task->tests.count)
        return;
    struct ids earlier = all_tests(plan->arena, plan, row_of(plan, m));
    earlier.count = ids_find(earlier, task->tests.items[red]);
    struct ids involved = ids_copy(plan->arena, reach_tests(plan->arena, plan->reach, m, earlier));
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
