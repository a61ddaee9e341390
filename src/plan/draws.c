/* Chosen cells flatter a test, so its rate is estimated from others: the first of those that it
 * executes, in the random order of the mutants. That order is fixed before any result, and all
 * tests share it, so that their draws fall into batches. Blunt mutants give no kill, so they are
 * not drawn. */
#include "plan/state.h"

/* Of the time left, a batch takes at most the first share, or the second if its size is limited. */
#define BATCH_SHARE 0.25
#define SMALL_BATCH_SHARE 0.02

bool draws_may_take(const struct plan *plan, uint32_t m)
{
    return !plan->matrix->mutants.items[m].rejection &&
           !(plan->can.shortcuts && estimate_loads(plan, m));
}

static bool may_be_drawn(const struct plan *plan, uint32_t m)
{
    return !plan->matrix->mutants.items[m].blunt && draws_may_take(plan, m);
}

static uint32_t find_next_draw(struct plan *plan, uint32_t t)
{
    struct ids executed = own_of(plan, t)->executed;
    uint32_t next = NOT_FOUND;
    for (size_t i = 0; i < executed.count; i++) {
        uint32_t rank = plan->mutants[executed.items[i]].rank;
        if (rank >= plan->tests[t].drawn_below && rank < next &&
            may_be_drawn(plan, executed.items[i]))
            next = rank;
    }
    return next == NOT_FOUND ? next : plan->order.items[next];
}

/* The mutant that the test is to meet next, or NOT_FOUND. */
static uint32_t next_draw(struct plan *plan, uint32_t t, uint32_t wanted)
{
    struct test_state *state = &plan->tests[t];
    if (state->draws >= wanted || !admission_ranks(plan, t))
        return NOT_FOUND;
    if (!state->has_next_draw)
        state->next_draw = find_next_draw(plan, t);
    state->has_next_draw = true;
    return state->next_draw;
}

/* One of the tests with the fewest draws, or NOT_FOUND. */
static uint32_t choose_first(struct plan *plan, size_t start, uint32_t wanted)
{
    uint32_t first = NOT_FOUND;
    for (size_t i = 0; i < plan->usable.count; i++) {
        uint32_t t = plan->usable.items[(start + i) % plan->usable.count];
        if (first != NOT_FOUND && plan->tests[t].draws >= plan->tests[first].draws)
            continue;
        uint32_t m = next_draw(plan, t, wanted);
        if (m != NOT_FOUND && !plan->mutants[m].busy &&
            estimate_cell_ms(plan, m, t) < plan_left_ms(plan))
            first = t;
    }
    return first;
}

/* Draws the first test's next mutant for it and for others. Returns those that have not met it yet.
 * A cell that is known waits for its turn like any other, since most such cells were chosen as
 * kills. */
static struct ids draw_batch(struct arena *arena, struct plan *plan, uint32_t first,
                             uint32_t wanted, size_t most)
{
    struct ids tests = plan->usable, open = { 0 };
    uint32_t m = plan->tests[first].next_draw;
    double left_ms = plan_left_ms(plan) * (most == SIZE_MAX ? BATCH_SHARE : SMALL_BATCH_SHARE);
    for (size_t i = 0, start = ids_find(tests, first), count = 0; i < tests.count; i++) {
        uint32_t t = tests.items[(start + i) % tests.count];
        struct test_state *state = &plan->tests[t];
        bool drawn = next_draw(plan, t, wanted) == m &&
                     (!i || !plan->can.isolate ||
                      (count < most && (left_ms -= estimate_test_ms(plan, t)) > 0));
        if ((drawn || !plan->can.isolate) && cell_is_open(plan, m, t))
            LIST_PUSH(arena, &open, t);
        if (!drawn)
            continue;
        count++;
        state->draws++;
        state->drawn_below = plan->mutants[m].rank + 1;
        state->has_next_draw = false;
    }
    ids_sort(&open);
    return open;
}

/* From a random start, so that no part of the suite gets all of the first draws. */
bool draws_next(struct plan *plan, struct arena *arena, uint32_t wanted, size_t most,
                struct task *task)
{
    for (struct ids tests = plan->usable; tests.count;) {
        uint32_t first = choose_first(plan, rng_below(&plan->rng, tests.count), wanted);
        if (first == NOT_FOUND)
            break;
        uint32_t m = plan->tests[first].next_draw;
        struct ids open = draw_batch(arena, plan, first, wanted, most);
        if (open.count) {
            *task = cells_task(arena, plan, PURPOSE_DRAW, m, open);
            return true;
        }
    }
    return false;
}

size_t draws_count(struct plan *plan, uint32_t wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->usable.count; i++) {
        uint32_t t = plan->usable.items[i];
        count += next_draw(plan, t, wanted) == NOT_FOUND ? wanted : plan->tests[t].draws;
    }
    return count;
}

/* Whole rows come in the same order, so they go on where the draws end. */
void draws_sum_up(struct plan *plan)
{
    const struct matrix *matrix = plan->matrix;
    uint32_t whole_below = 0;
    while (whole_below < plan->order.count &&
           (row_of(plan, plan->order.items[whole_below])->complete ||
            matrix->mutants.items[plan->order.items[whole_below]].rejection))
        whole_below++;
    for (size_t t = 0; t < matrix->tests.count; t++)
        matrix->tests.items[t].drawn = matrix->tests.items[t].drawn_kills = 0;
    for (size_t i = 0; whole_below < plan->order.count && i < plan->usable.count; i++) {
        uint32_t t = plan->usable.items[i];
        struct test *test = &matrix->tests.items[t];
        struct test_state *state = &plan->tests[t];
        struct ids executed =
            whole_below || state->draws ? own_of(plan, t)->executed : (struct ids){ 0 };
        for (size_t k = 0; k < executed.count; k++) {
            const struct mutant *mutant = &matrix->mutants.items[executed.items[k]];
            uint32_t rank = plan->mutants[executed.items[k]].rank;
            bool drawn = rank < whole_below
                             ? !mutant->blunt
                             : rank < state->drawn_below && may_be_drawn(plan, executed.items[k]);
            if (!drawn || !row_has(&mutant->row, t))
                continue;
            test->drawn++;
            test->drawn_kills += outcome_kills(row_outcome(&mutant->row, t), mutant);
        }
    }
}
