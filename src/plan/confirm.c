/* A sole catch, or the kills of a test that has only one or two, could be luck or another test's
 * doing. Those cells run again, alone. So does one catch of each test that shared a process, since
 * libraries hold state that no engine compares. If it does not stand, all such catches of that test
 * run again. */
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

static bool is_shared_catch(struct cell cell)
{
    return outcome_catches(cell.outcome) && !cell.alone && !cell.searched;
}

/* The one of a test's shared catches that is to run again. */
struct spot_check {
    uint32_t mutant;
    size_t catchers;  /* in that row. Where they are few, a wrong one matters most */
    int worth, known; /* of that catch, and of the best that has stood alone */
};

/* A kill decides a verdict. An earlier test that was red may have missed its clean-up. */
static int worth_of_check(const struct mutant *mutant, struct cell cell, bool follows_red)
{
    bool tells_of_sharing = (cell.confirmed || !cell.alone) && !outcome_is_hang(cell.outcome);
    return 1 + 2 * outcome_kills(cell.outcome, mutant) + (follows_red && tells_of_sharing);
}

/* A runner that keeps files loaded has each red test pass on clean code in the same process. */
static struct spot_check *choose_spot_checks(struct arena *arena, const struct plan *plan)
{
    struct spot_check *checks = ARENA_ARRAY(arena, struct spot_check, plan->matrix->tests.count);
    for (size_t k = 0; !plan->can.keeps_files && k < plan->order.count; k++) {
        uint32_t m = plan->order.items[k];
        const struct mutant *mutant = &plan->matrix->mutants.items[m];
        size_t count = plan->mutants[m].chosen ? mutant->row.cells.count : 0;
        for (size_t i = 0, reds = 0; i < count; i++) {
            struct cell cell = mutant->row.cells.items[i];
            struct spot_check *check = &checks[cell.test];
            /* A load comes before any test. */
            if (!outcome_catches(cell.outcome) || cell.outcome == OUTCOME_LOAD_ERROR)
                continue;
            int worth = worth_of_check(mutant, cell, reds++ > 0);
            if (!is_shared_catch(cell))
                check->known = worth > check->known ? worth : check->known;
            else if (worth > check->worth || (worth == check->worth && count < check->catchers))
                *check = (struct spot_check){ m, count, worth, check->known };
        }
    }
    return checks;
}

static bool needs_second_run(const struct plan *plan, uint32_t m, struct cell cell,
                             struct spot_check check)
{
    const struct test_state *test = &plan->tests[cell.test];
    if (plan->goal.keep || !(plan->in_rows || admission_judges(plan, cell.test)) ||
        cell.confirmed || !ids_contain(plan->usable, cell.test))
        return false;
    if (test->kills <= RARE_KILLS && outcome_kills(cell.outcome, &plan->matrix->mutants.items[m]))
        return true;
    return is_shared_catch(cell) &&
           (test->suffers_from_sharing || (check.mutant == m && check.worth > check.known));
}

void confirm_queue(struct plan *plan)
{
    struct arena *scratch = arena_new();
    const struct spot_check *checks = choose_spot_checks(scratch, plan);
    for (size_t k = 0; plan->can.isolate && k < plan->order.count; k++) {
        uint32_t m = plan->order.items[k], sole = confirm_sole_catcher(plan, m);
        const struct row *row = row_of(plan, m);
        struct ids tests = { 0 };
        for (size_t i = 0; plan->mutants[m].chosen && i < row->cells.count; i++) {
            struct cell cell = row->cells.items[i];
            if (cell.test == sole || needs_second_run(plan, m, cell, checks[cell.test]))
                LIST_PUSH(plan->arena, &tests, cell.test);
        }
        if (tests.count)
            plan_queue(plan, confirm_task(plan->arena, plan, m, tests));
    }
    arena_free(scratch);
}

void confirm_doubt_shared_catches(struct plan *plan, uint32_t t)
{
    if (plan->tests[t].suffers_from_sharing)
        return;
    plan->tests[t].suffers_from_sharing = true;
    for (uint32_t m = 0; plan->can.isolate && m < plan->matrix->mutants.count; m++) {
        const struct cell *cell = row_find(row_of(plan, m), t);
        if (plan->mutants[m].chosen && cell && is_shared_catch(*cell))
            plan_queue(plan, confirm_task(plan->arena, plan, m,
                                          ids_copy(plan->arena, (struct ids){ &t, 1, 1 })));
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
        bool was_sharing = !second.confirmed && is_shared_catch(*first);
        redo |= was_sharing;
        if (!second.confirmed && first->alone)
            second.outcome = OUTCOME_UNKNOWN;
        /* Nothing was learnt that the stored row did not say. */
        bool reused = row->reused && second.confirmed,
             measured = plan->mutants[task->mutant].measured;
        cell_set(plan, task->mutant, t, second);
        row->reused = reused;
        plan->mutants[task->mutant].measured = measured || !reused;
        if (was_sharing)
            confirm_doubt_shared_catches(plan, t);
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
