/* What a gate would miss is estimated from mutants that are drawn at random. The gate is not known
 * yet, so each of them meets a few of the tests that execute it, in a random order. */
#include "plan/state.h"

/* A mutant meets tests until so many have caught it, or it has met so many. */
enum { ENOUGH_CATCHES = 3, MOST_TESTS = 15 };
/* Enough for a range of about five points each way. */
enum { MOST_MUTANTS = 200 };
/* Until so many are caught, there is hardly an estimate. Each takes about so many cells. */
enum { FIRST_CAUGHT = 30, CELLS_A_CAUGHT = 6 };
/* Shares of the time that goes on verdicts: up to those catches, and after them. */
#define FIRST_SHARE 0.15
#define LATER_SHARE 0.02

double drawn_mutants_share(const struct plan *plan)
{
    double first_ms = FIRST_CAUGHT * CELLS_A_CAUGHT * plan->mean_test_ms;
    if (plan->budget_ms && first_ms > FIRST_SHARE * plan->budget_ms)
        return 0;
    return plan->drawn.caught < FIRST_CAUGHT ? FIRST_SHARE : LATER_SHARE;
}

/* The same on each run with the same seed, so that a later one goes on from the stored cells. The
 * slow ones come last, since most mutants are caught before. */
static struct ids drawn_executors(struct arena *arena, struct plan *plan, uint32_t m)
{
    struct ids tests = { 0 }, ordered = { 0 };
    for (size_t i = 0; i < plan->usable.count; i++)
        if (ids_contain(own_of(plan, plan->usable.items[i])->executed, m))
            LIST_PUSH(arena, &tests, plan->usable.items[i]);
    rng_shuffle(&(struct rng){ hash_text(plan->matrix->mutants.items[m].id, plan->goal.seed) },
                tests);
    for (int slow = 0; slow <= 1; slow++)
        for (size_t i = 0; i < tests.count && i < MOST_TESTS; i++)
            if (estimate_is_slow(plan, tests.items[i]) == slow)
                LIST_PUSH(arena, &ordered, tests.items[i]);
    return ordered;
}

static bool has_met_enough(const struct row *row, struct ids met)
{
    uint32_t catches = 0;
    for (size_t i = 0; i < met.count; i++) {
        enum outcome outcome = row_outcome(row, met.items[i]);
        catches += outcome_is_hang(outcome) ? ENOUGH_CATCHES : outcome_catches(outcome);
    }
    return catches >= ENOUGH_CATCHES;
}

/* None once the mutant has met enough tests. The first meets it alone, since a hang is dear. */
static struct ids next_batch(struct arena *arena, struct plan *plan, uint32_t m)
{
    struct ids tests = drawn_executors(arena, plan, m), open = { 0 };
    uint32_t *met = &plan->mutants[m].drawn_tests;
    while (!open.count && *met < tests.count &&
           !has_met_enough(row_of(plan, m), (struct ids){ tests.items, *met, 0 }))
        for (size_t end = 2 * (size_t)*met + 1; *met < end && *met < tests.count; ++*met)
            if (cell_is_open(plan, m, tests.items[*met]))
                LIST_PUSH(arena, &open, tests.items[*met]);
    ids_sort(&open);
    return open;
}

bool drawn_mutants_next(struct plan *plan, struct arena *arena, struct task *task)
{
    if (plan->drawn.has_ended || !plan->can.isolate || !abilities_trace(&plan->can))
        return false;
    for (size_t rank = plan->drawn.open_from;
         rank < plan->order.count && plan->drawn.count < MOST_MUTANTS; rank++) {
        uint32_t m = plan->order.items[rank];
        struct mutant *mutant = &plan->matrix->mutants.items[m];
        if (plan->mutants[m].busy)
            continue;
        if (!mutant->drawn && draws_may_take(plan, m)) {
            struct ids open = next_batch(arena, plan, m);
            if (open.count) {
                *task = cells_task(arena, plan, PURPOSE_DRAWN_MUTANT, m, open);
                /* To pass over it would lean the draw to quick tests, so the draw ends. */
                plan->drawn.has_ended = estimate_task_ms(plan, task) > plan_left_ms(plan) / 2;
                return !plan->drawn.has_ended;
            }
            mutant->drawn = plan->mutants[m].drawn_tests > 0;
            plan->drawn.count += mutant->drawn;
            plan->drawn.caught += mutant->drawn && row_is_caught(&mutant->row);
        }
        plan->drawn.open_from += rank == plan->drawn.open_from;
    }
    return false;
}
