/* Each mutant meets the tests that may reach it, less those that have met it. The rows come in a
 * random order, so that any start of them is a fair sample. */
#include <math.h>

#include "plan/balance.h"
#include "plan/state.h"

/* A task takes about this long at most, or this many loads, since a kill -9 loses what is under
 * way. */
#define TASK_MS 5000
#define TASK_LOADS 10

/* In the last of TAIL_PARTS, the rows that take LONG_ROW times the mean go first. */
enum { TAIL_PARTS = 4, LONG_ROW = 10 };

struct ids rows_missing(struct arena *arena, struct plan *plan, uint32_t m)
{
    const struct mutant *mutant = &plan->matrix->mutants.items[m];
    /* Other edits can change scopes and folded constants, which no trace shows. A row is cold once
     * the audit has found it wrong, and then its reach is not trusted either. */
    bool bounded = mutant->origin == ORIGIN_GENERATED && !plan->goal.reference &&
                   mutant->row.isolation < ISOLATION_COLD;
    struct ids tests = bounded ? reach_tests(arena, plan->reach, m, plan->usable) : plan->usable;
    struct ids missing = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        if (!row_has(&mutant->row, tests.items[i]))
            LIST_PUSH(arena, &missing, tests.items[i]);
    for (size_t i = 0; i < mutant->row.cells.count; i++)
        if (mutant->row.cells.items[i].searched &&
            ids_contain(plan->usable, mutant->row.cells.items[i].test))
            ids_insert(arena, &missing, mutant->row.cells.items[i].test);
    return missing;
}

static bool is_on_changed_line(const struct plan *plan, uint32_t m)
{
    return !plan->goal.changed || bitset_has(*plan->goal.changed, m);
}

/* Whether, so far, only new or changed tests catch the mutant. The others must then run too, or
 * those tests would get the credit of a sole catch. */
static bool lacks_older_catcher(const struct plan *plan, const struct row *row)
{
    bool caught = false;
    for (size_t i = 0; i < row->cells.count; i++) {
        if (!outcome_catches(row->cells.items[i].outcome))
            continue;
        if (plan->matrix->tests.items[row->cells.items[i].test].unchanged)
            return false;
        caught = true;
    }
    return caught;
}

/* Those of the missing tests that this run must put to the mutant next. */
static struct ids wanted_tests(struct arena *arena, struct plan *plan, uint32_t m,
                               struct ids missing)
{
    if (plan->goal.keep)
        return keep_list_wanted(arena, plan, m, missing);
    if (is_on_changed_line(plan, m) || lacks_older_catcher(plan, row_of(plan, m)))
        return missing;
    struct ids wanted = { 0 };
    for (size_t i = 0; i < missing.count; i++)
        if (!plan->matrix->tests.items[missing.items[i]].unchanged)
            LIST_PUSH(arena, &wanted, missing.items[i]);
    return wanted;
}

/* Without exact reach, a test that has no result may or may not reach the mutant. */
static bool may_close(const struct plan *plan)
{
    return plan->exact ||
           (!abilities_trace(&plan->can) && plan->usable.count == plan->all_tests.count);
}

static void close_row(struct plan *plan, uint32_t m, struct ids left_out)
{
    struct row *row = row_of(plan, m);
    /* A catch by the list decides a proof, and the other cells of most rows would only take room.
     */
    if (!may_close(plan) || (left_out.count && plan->mutants[m].proof == PROOF_KEPT))
        return;
    for (size_t i = 0; i < left_out.count; i++)
        if (!row_has(row, left_out.items[i])) /* a kill from a search stands */
            row_set(plan->arena, row, left_out.items[i], OUTCOME_UNKNOWN, false);
    row->cut = left_out.count > 0;
    row->complete = plan->has_results = true;
    plan->mutants[m].measured |= !row->reused;
    plan->mutants[m].audited_out = 0;
    bitset_add(plan->unsaved, m);
}

void rows_take_reused(struct plan *plan)
{
    struct arena *scratch = arena_new();
    for (uint32_t m = 0; may_close(plan) && m < plan->matrix->mutants.count; m++) {
        struct mutant *mutant = &plan->matrix->mutants.items[m];
        bool may_leave_out = !is_on_changed_line(plan, m);
        if (!may_leave_out && (!mutant->row.reused || mutant->rejection))
            continue;
        arena_reset(scratch);
        struct ids reached = reach_tests(scratch, plan->reach, m, plan->usable);
        bool concerns_changed_test = false;
        for (size_t i = 0; may_leave_out && i < plan->usable.count; i++)
            concerns_changed_test |= !plan->matrix->tests.items[plan->usable.items[i]].unchanged &&
                                     (mutant->origin != ORIGIN_GENERATED || plan->goal.reference ||
                                      ids_contain(reached, plan->usable.items[i]));
        plan->mutants[m].chosen = !may_leave_out || (concerns_changed_test && !mutant->rejection);
        struct ids missing = rows_missing(scratch, plan, m);
        bool awaits_order = !plan->goal.quick && !plan->goal.admission && !missing.count &&
                            order_is_due(scratch, plan, m);
        if (mutant->row.reused && plan->mutants[m].chosen && !mutant->row.complete &&
            !awaits_order && !wanted_tests(scratch, plan, m, missing).count)
            close_row(plan, m, missing);
    }
    arena_free(scratch);
}

/* A long row that began last would leave the other workers idle. */
static void order_tail(struct plan *plan)
{
    size_t count = plan->rows.count / TAIL_PARTS;
    if (!count || plan->goal.jobs == 1 || plan->goal.limit_ms || plan->budget_ms)
        return;
    struct arena *arena = arena_new();
    uint32_t *tail = plan->rows.items + plan->rows.count - count;
    const uint32_t *shuffled = arena_copy(arena, tail, count * sizeof *tail);
    double *ms = ARENA_ARRAY(arena, double, count), sum_ms = 0;
    for (size_t i = 0; i < count; i++)
        sum_ms += ms[i] = plan->mutants[tail[i]].row_ms;
    struct ids order = balance_long_first(arena, ms, count, LONG_ROW * sum_ms / (double)count);
    for (size_t i = 0; i < count; i++)
        tail[i] = shuffled[order.items[i]];
    arena_free(arena);
}

void rows_begin(struct plan *plan)
{
    size_t reused = 0;
    for (size_t i = 0; i < plan->order.count; i++) {
        uint32_t m = plan->order.items[i];
        const struct mutant *mutant = &plan->matrix->mutants.items[m];
        if (plan->mutants[m].chosen && !mutant->rejection && !mutant->row.complete)
            LIST_PUSH(plan->arena, &plan->rows, m);
        else
            reused += plan->mutants[m].chosen && mutant->row.reused;
    }
    plan->steps = plan->rows.count;
    plan->in_rows = true;
    if (plan->goal.changed || reused)
        LIST_PUSH(plan->arena, &plan->notes,
                  arena_printf(plan->arena, "%zu mutant%s to measure, %zu reused", plan->rows.count,
                               text_plural(plan->rows.count), reused));
    own_index_loading(plan->own_index);
    forecast_rows(plan);
    order_tail(plan);
}

static struct ids first_batch(const struct plan *plan, uint32_t m, struct ids tests)
{
    double left_ms =
        fmin(plan_left_ms(plan) / 2,
             fmax(TASK_MS, estimate_loads(plan, m) ? TASK_LOADS * plan->costs.load_ms : 0));
    size_t count = 0;
    while (count < tests.count && (left_ms > 0 || !count || !plan->can.isolate))
        left_ms -= estimate_test_ms(plan, tests.items[count++]);
    return (struct ids){ tests.items, count, 0 };
}

static bool next_for_row(struct plan *plan, struct arena *arena, uint32_t m, struct task *task)
{
    const struct mutant *mutant = &plan->matrix->mutants.items[m];
    const struct row *row = &mutant->row;
    if (!mutant->rejection && !row->complete) {
        struct ids missing = rows_missing(arena, plan, m),
                   wanted = wanted_tests(arena, plan, m, missing);
        bool known_to_build = plan->mutants[m].built || row->reused || !plan->can.check_build;
        if (wanted.count || !known_to_build) {
            *task = cells_task(arena, plan, PURPOSE_ROW, m, first_batch(plan, m, wanted));
            return true;
        }
        if (!missing.count && may_close(plan) && order_is_due(arena, plan, m)) {
            *task = order_task(arena, plan, m);
            return true;
        }
        close_row(plan, m, missing);
    }
    uint32_t sole = confirm_sole_catcher(plan, m);
    if (sole != NOT_FOUND) {
        *task = confirm_task(arena, plan, m, ids_copy(arena, (struct ids){ &sole, 1, 1 }));
        return true;
    }
    plan->rows_done_ms += plan->mutants[m].row_ms;
    plan->steps_done += plan->mutants[m].row_ms > 0;
    plan->mutants[m].row_ms = 0;
    return false;
}

/* The last row to come back goes out first, to the worker that has it built. */
bool rows_next_revisit(struct plan *plan, struct arena *arena, struct task *task)
{
    while (plan->revisit.count) {
        uint32_t m = plan->revisit.items[--plan->revisit.count];
        if (!plan->mutants[m].busy && next_for_row(plan, arena, m, task))
            return true;
    }
    return false;
}

bool rows_next(struct plan *plan, struct arena *arena, struct task *task)
{
    forecast_recalibrate(plan);
    while (!rows_next_revisit(plan, arena, task)) {
        if (plan->rows_begun == plan->rows.count)
            return false;
        LIST_PUSH(plan->arena, &plan->revisit, plan->rows.items[plan->rows_begun++]);
    }
    return true;
}

void rows_record(struct plan *plan, const struct task *task)
{
    struct arena *scratch = arena_new();
    const struct mutant *mutant = &plan->matrix->mutants.items[task->mutant];
    /* The row is closed along with its last cells, and so stored whole in one write. */
    if (!mutant->rejection && !mutant->row.complete && may_close(plan) && !task->stopped &&
        !rows_missing(scratch, plan, task->mutant).count &&
        !order_is_due(scratch, plan, task->mutant))
        close_row(plan, task->mutant, (struct ids){ 0 });
    if (plan->in_rows)
        LIST_PUSH(plan->arena, &plan->revisit, task->mutant);
    arena_free(scratch);
}
