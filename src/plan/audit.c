/* Draws equally from catching, passing and unreached cells. A cell that a fresh process contradicts
 * is unknown until a second fresh process agrees, its row is measured again without any shortcut,
 * and more cells are drawn. */
#include "plan/state.h"

#define AUDIT_SHARE 0.1
/* Under a budget, where it competes with verdicts. */
#define QUICK_AUDIT_SHARE 0.06

enum { LEAST_MUTANTS = 3, MOST_CELLS_OF_A_BUILD = 9, WIDEN_CELLS = 12, WIDEN_LIMIT = 600 };
enum kind { KIND_CATCHING, KIND_PASSING, KIND_UNREACHED, KIND_COUNT };

static enum kind kind_of(enum outcome outcome)
{
    if (outcome == OUTCOME_UNKNOWN)
        return KIND_COUNT;
    return outcome_catches(outcome)       ? KIND_CATCHING
           : outcome == OUTCOME_UNREACHED ? KIND_UNREACHED
                                          : KIND_PASSING;
}

/* About how many cells of that kind the row has; 0 only if none can be drawn. */
static size_t weight_of(const struct plan *plan, uint32_t m, enum kind kind)
{
    const struct mutant_state *state = &plan->mutants[m];
    const struct row *row = row_of(plan, m);
    size_t listed = row->cells.count + row->passed.count;
    if (state->busy || !state->chosen || state->audited_out >> kind & 1)
        return 0;
    if (kind == KIND_UNREACHED)
        return row->complete && listed < plan->usable.count ? plan->usable.count - listed : 0;
    return kind == KIND_CATCHING ? row->cells.count : row->passed.count + (row->cells.count > 0);
}

static uint32_t draw_test(struct plan *plan, uint32_t m, enum kind kind, struct ids tests)
{
    uint32_t drawn = NOT_FOUND;
    for (size_t i = 0, found = 0; i < tests.count; i++) {
        uint32_t t = tests.items[i];
        if (kind_of(row_outcome(row_of(plan, m), t)) == kind &&
            !ids_contain(plan->mutants[m].audited, t) && !rng_below(&plan->rng, ++found))
            drawn = t;
    }
    return drawn;
}

static bool draw_cell(struct plan *plan, enum kind kind, uint32_t *m, uint32_t *t)
{
    do {
        uint64_t total = 0;
        for (uint32_t i = 0; i < plan->matrix->mutants.count; i++)
            total += weight_of(plan, i, kind);
        if (!total)
            return false;
        *m = 0;
        for (uint64_t at = rng_next(&plan->rng) % total; at >= weight_of(plan, *m, kind);)
            at -= weight_of(plan, (*m)++, kind);
        *t = draw_test(plan, *m, kind, plan->usable);
        plan->mutants[*m].audited_out |= (*t == NOT_FOUND) << kind;
    } while (*t == NOT_FOUND);
    return true;
}

/* A build costs far more than most cells, so it serves for several tests. */
static bool draw_cell_of_build(struct plan *plan, struct arena *arena, enum kind kind, uint32_t *m,
                               uint32_t *t)
{
    *m = plan->audit.built[plan->asking];
    if (!plan->can.keeps_build || plan->audit.mutants < LEAST_MUTANTS ||
        !plan->mutants[*m].audited.count ||
        plan->mutants[*m].audited.count >= MOST_CELLS_OF_A_BUILD || !weight_of(plan, *m, kind))
        return false;
    struct ids served = plan->can.builds_all
                            ? plan->usable
                            : matrix_tests_of_same_files(arena, plan->matrix,
                                                         plan->mutants[*m].audited, plan->usable);
    *t = draw_test(plan, *m, kind, served);
    return *t != NOT_FOUND;
}

static struct task audit_task(struct arena *arena, struct plan *plan, uint32_t m, uint32_t t)
{
    struct task task =
        cells_task(arena, plan, PURPOSE_AUDIT, m, ids_copy(arena, (struct ids){ &t, 1, 1 }));
    task.kind = TASK_AUDIT;
    task.isolation = ISOLATION_FRESH;
    return task;
}

static bool is_owed(const struct plan *plan, bool last)
{
    long long cells = plan->goal.audit_cells;
    double share = plan->budget_ms ? QUICK_AUDIT_SHARE : AUDIT_SHARE;
    double audit_ms = plan->spent_ms[PURPOSE_AUDIT];
    bool within_share = audit_ms < share * (plan_spent_ms(plan) - audit_ms);
    if (!cells || plan->goal.reference || !plan->has_results ||
        plan->costs.fresh_ms + plan->goal.build_ms > plan_left_ms(plan) / 2)
        return false;
    /* The first few cells of a run are no fair sample, and a number that is given is best drawn
     * from the whole matrix. */
    if (!last)
        return within_share && plan->goal.build_ms <= share * plan_spent_ms(plan) &&
               (cells < 0 || plan->goal.quick || plan->goal.limit_ms) &&
               (cells < 0 || plan->audit.turn < cells) &&
               plan->spent_ms[PURPOSE_VERDICT] + plan->spent_ms[PURPOSE_ROW] >
                   2 * (audit_ms + plan->clean->startup_ms + plan->goal.build_ms);
    if (cells > 0)
        return plan->audit.turn < cells;
    return within_share || plan->audit.turn < KIND_COUNT ||
           (plan->audit.mutants < LEAST_MUTANTS && plan->audit.turn < LEAST_MUTANTS * KIND_COUNT);
}

bool audit_next(struct plan *plan, struct arena *arena, bool last, struct task *task)
{
    for (size_t i = 0; i < plan->audit.disputes.count; i++) {
        struct audit_dispute *dispute = &plan->audit.disputes.items[i];
        if (!dispute->given_out && !plan->mutants[dispute->mutant].busy) {
            dispute->given_out = true;
            *task = audit_task(arena, plan, dispute->mutant, dispute->test);
            return true;
        }
    }
    bool widens = last && plan->audit.owed;
    if (!widens && !is_owed(plan, last))
        return false;
    for (uint32_t i = 0, m, t; i < KIND_COUNT; i++) {
        enum kind kind = (plan->audit.kind + i) % KIND_COUNT;
        if (!draw_cell_of_build(plan, arena, kind, &m, &t) && !draw_cell(plan, kind, &m, &t))
            continue;
        plan->audit.built[plan->asking] = m;
        plan->audit.kind += i + 1;
        plan->audit.turn += !widens;
        plan->audit.owed -= widens;
        plan->audit.mutants += !plan->mutants[m].audited.count;
        ids_insert(plan->arena, &plan->mutants[m].audited, t);
        *task = audit_task(arena, plan, m, t);
        return true;
    }
    return false;
}

static bool settle_dispute(struct plan *plan, uint32_t m, uint32_t t, struct result second)
{
    for (size_t i = 0; i < plan->audit.disputes.count; i++) {
        const struct audit_dispute *dispute = &plan->audit.disputes.items[i];
        if (dispute->mutant != m || dispute->test != t)
            continue;
        if (outcomes_agree(dispute->found, second.outcome))
            cell_set(
                plan, m, t,
                (struct result){ .outcome = dispute->found, .alone = true, .confirmed = true });
        return true;
    }
    return false;
}

void audit_record(struct plan *plan, const struct task *task)
{
    uint32_t m = task->mutant, t = *task->tests.items;
    struct run_facts *run = &plan->matrix->run;
    struct row *row = row_of(plan, m);
    enum outcome stored = row_outcome(row, t), found = task->results->outcome;
    if (task->stopped || settle_dispute(plan, m, t, *task->results) || stored == OUTCOME_UNKNOWN)
        return;
    if (task->unbuilt) {
        LIST_PUSH(plan->arena, &plan->warnings,
                  arena_printf(plan->arena, "audit: '%s' is dropped, since on its own %s",
                               plan->matrix->mutants.items[m].id, task->unbuilt));
        cells_reject(plan, m, task->unbuilt);
        return;
    }
    run->audited++;
    if (outcomes_agree(stored, found))
        return;
    if (++run->audit_disagreed * WIDEN_CELLS <= WIDEN_LIMIT)
        plan->audit.owed += WIDEN_CELLS;
    LIST_PUSH(plan->arena, &plan->warnings,
              arena_printf(plan->arena,
                           "audit: '%s' on '%s' was %s, but %s in a fresh process; the row is "
                           "measured again without shortcuts",
                           plan->matrix->tests.items[t].id, plan->matrix->mutants.items[m].id,
                           outcome_name(stored), outcome_name(found)));
    bool was_shared = outcome_catches(stored) && !row_find(row, t)->alone;
    /* Forgetting it a second time would undo the cells that were corrected since. */
    if (row->isolation < ISOLATION_COLD || row->reused)
        cells_forget_row(plan, m, false);
    row->isolation = ISOLATION_COLD;
    cell_set(plan, m, t, (struct result){ .outcome = OUTCOME_UNKNOWN, .alone = true });
    LIST_PUSH(plan->arena, &plan->audit.disputes, (struct audit_dispute){ m, t, found, false });
    if (was_shared)
        confirm_doubt_shared_catches(plan, t);
}
