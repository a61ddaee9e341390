/* A sole catch, or the kills of a test that has only one or two, could be luck or another test's
 * doing. Those cells run again, alone. */
#include "model/stability.h"
#include "plan/state.h"

enum { RARE_KILLS = 2 };

struct task confirm_task(struct arena *arena, struct plan *plan, uint32_t m, struct ids tests)
{
    struct task task = cells_task(arena, plan, PURPOSE_CHECK, m, tests);
    task.kind = TASK_CONFIRM;
    task.isolation = task.isolation > ISOLATION_ALONE ? task.isolation : ISOLATION_ALONE;
    return task;
}

uint32_t confirm_sole_catcher(const struct plan *plan, uint32_t m)
{
    const struct row *row = row_of(plan, m);
    const struct cell *sole = NULL;
    if (!plan->can.isolate || !(row->complete || plan->mutants[m].proof != PROOF_OPEN))
        return NOT_FOUND;
    for (size_t i = 0; i < row->cells.count; i++) {
        const struct cell *cell = &row->cells.items[i];
        if (!outcome_catches(cell->outcome) || !test_votes(&plan->matrix->tests.items[cell->test]))
            continue;
        if (sole)
            return NOT_FOUND;
        sole = cell;
    }
    return sole && !sole->confirmed ? sole->test : NOT_FOUND;
}

void confirm_queue_rare_kills(struct plan *plan)
{
    for (size_t k = 0; plan->can.isolate && k < plan->order.count; k++) {
        uint32_t m = plan->order.items[k], sole = confirm_sole_catcher(plan, m);
        const struct mutant *mutant = &plan->matrix->mutants.items[m];
        struct ids tests = { 0 };
        for (size_t i = 0; plan->mutants[m].chosen && i < mutant->row.cells.count; i++) {
            struct cell cell = mutant->row.cells.items[i];
            bool rare = !plan->goal.keep && (plan->in_rows || admission_judges(plan, cell.test)) &&
                        plan->tests[cell.test].kills <= RARE_KILLS &&
                        outcome_kills(cell.outcome, mutant);
            if (cell.test == sole ||
                (rare && !cell.confirmed && ids_contain(plan->usable, cell.test)))
                LIST_PUSH(plan->arena, &tests, cell.test);
        }
        if (tests.count)
            plan_queue(plan, confirm_task(plan->arena, plan, m, tests));
    }
}

/* A lone result replaces a shared one, and then the whole row is redone alone. Two lone results
 * that disagree make the cell unknown. */
void confirm_record(struct plan *plan, const struct task *task)
{
    struct row *row = row_of(plan, task->mutant);
    bool redo = false;
    for (size_t i = 0; i < task->tests.count; i++) {
        uint32_t t = task->tests.items[i];
        const struct cell *first = row_find(row, t);
        struct result second = task->results[i];
        if (!first || (task->stopped && !second.given))
            continue;
        if (!cells_take_control(plan, task, t, second))
            continue;
        second.alone = true;
        second.confirmed = outcomes_agree(first->outcome, second.outcome);
        redo |= !second.confirmed && !first->alone && !first->searched;
        if (!second.confirmed && first->alone)
            second.outcome = OUTCOME_UNKNOWN;
        /* Nothing was learnt that the stored row did not say. */
        bool reused = row->reused && second.confirmed,
             measured = plan->mutants[task->mutant].measured;
        cell_set(plan, task->mutant, t, second);
        row->reused = reused;
        plan->mutants[task->mutant].measured = measured || !reused;
    }
    if (task->controls.count)
        cells_review_tests(plan);
    if (!redo)
        return;
    struct ids passed = { 0 };
    for (size_t i = 0; i < task->tests.count; i++)
        if (ids_contain(row->passed, task->tests.items[i]))
            LIST_PUSH(plan->arena, &passed, task->tests.items[i]);
    cells_forget_row(plan, task->mutant, true);
    row->passed = row->isolation == ISOLATION_SHARED ? passed : row->passed;
    row->isolation = task->isolation;
}
