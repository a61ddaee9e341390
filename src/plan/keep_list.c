/* A mutant is kept at the first catch by a test of the list. Failing that, it is lost at the first
 * catch by another test. The tests come in order of catches a second, in batches that double. */
#include "model/stability.h"
#include "plan/state.h"

static bool is_caught_by(const struct plan *plan, const struct row *row, bool kept)
{
    for (size_t i = 0; i < row->cells.count; i++) {
        struct cell cell = row->cells.items[i];
        if (outcome_catches(cell.outcome) && test_votes(&plan->matrix->tests.items[cell.test]) &&
            ids_contain(*plan->goal.keep, cell.test) == kept)
            return true;
    }
    return false;
}

struct ids likely_catchers(struct arena *arena, const struct plan *plan, uint32_t m,
                           struct ids missing)
{
    const struct row *row = row_of(plan, m);
    LIST_OF(struct scored_id) candidates = { 0 };
    for (size_t i = 0; i < missing.count; i++) {
        uint32_t t = missing.items[i];
        struct odds odds = plan->catchers[t];
        if (test_votes(&plan->matrix->tests.items[t]))
            LIST_PUSH(arena, &candidates,
                      (struct scored_id){ t, (odds.hits + 1) / (odds.tries + 2) /
                                                 estimate_test_ms(plan, t) });
    }
    scored_ids_sort(candidates.items, candidates.count);
    /* A batch is worth its start: it takes about as long as that, and as all batches before. */
    double left_ms = estimate_loads(plan, m) ? plan->costs.load_ms : plan->costs.task_ms;
    size_t least = 1 + row->passed.count;
    struct ids batch = { 0 };
    for (size_t i = 0; i < candidates.count && (i < least || left_ms > 0 || !plan->can.isolate);
         i++) {
        LIST_PUSH(arena, &batch, candidates.items[i].id);
        left_ms -= estimate_test_ms(plan, candidates.items[i].id);
    }
    ids_sort(&batch);
    return batch;
}

static struct ids likeliest(struct arena *arena, const struct plan *plan, uint32_t m,
                            struct ids missing, bool kept)
{
    struct ids tests = { 0 };
    for (size_t i = 0; i < missing.count; i++)
        if (ids_contain(*plan->goal.keep, missing.items[i]) == kept)
            LIST_PUSH(arena, &tests, missing.items[i]);
    return likely_catchers(arena, plan, m, tests);
}

struct ids keep_list_wanted(struct arena *arena, struct plan *plan, uint32_t m, struct ids missing)
{
    const struct row *row = row_of(plan, m);
    bool kept = is_caught_by(plan, row, true), caught = is_caught_by(plan, row, false);
    struct ids wanted = kept ? (struct ids){ 0 } : likeliest(arena, plan, m, missing, true);
    if (!kept && !caught && !wanted.count)
        wanted = likeliest(arena, plan, m, missing, false);
    plan->mutants[m].proof = wanted.count ? PROOF_OPEN
                             : kept       ? PROOF_KEPT
                             : caught     ? PROOF_LOST
                                          : PROOF_GAP;
    return wanted.count && !plan->can.isolate ? missing : wanted;
}

void keep_list_record(struct plan *plan, const struct task *task)
{
    for (size_t i = 0; i < task->tests.count; i++) {
        plan->catchers[task->tests.items[i]].tries += task->results[i].given;
        plan->catchers[task->tests.items[i]].hits += outcome_catches(task->results[i].outcome);
    }
}

/* The mutants up to the first open one are a uniform sample. Later ones lean to the quick. */
void keep_list_sum_up(struct plan *plan)
{
    struct run_facts *run = &plan->matrix->run;
    run->proof_drawn = run->proof_lost = 0;
    for (size_t i = 0; plan->goal.keep && i < plan->order.count; i++) {
        uint32_t m = plan->order.items[i];
        const struct mutant *mutant = &plan->matrix->mutants.items[m];
        if (mutant->rejection || !plan->mutants[m].chosen)
            continue;
        if (!mutant->row.complete && plan->mutants[m].proof == PROOF_OPEN)
            break;
        bool kept = is_caught_by(plan, &mutant->row, true);
        bool lost = !kept && is_caught_by(plan, &mutant->row, false);
        run->proof_drawn += kept || lost;
        run->proof_lost += lost;
    }
}
