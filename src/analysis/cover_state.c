#include "analysis/cover_state.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_PRICE 1e-9

static struct ids fixed_tests(struct arena *arena, const struct cover_request *request)
{
    struct test_list fixed = test_list_new(arena, request->prices, request->pins);
    for (size_t target = 0; target < request->targets->count; target++)
        if (request->wanted[target] && request->targets->tests[target].count == 1)
            test_list_add(&fixed, request->targets->tests[target].items[0]);
    return fixed.tests;
}

static int compare_rows(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void list_rows(struct cover_state *state, const bool *wanted)
{
    const struct targets *targets = state->targets;
    const uint32_t *covered = targets_covered(state->arena, targets, state->fixed);
    uint64_t *order = ARENA_ARRAY(state->arena, uint64_t, targets->count);
    for (size_t target = 0; target < targets->count; target++)
        if (wanted[target] && !covered[target])
            order[state->row_count++] = (uint64_t)targets->tests[target].count << 32 | target;
    sort_items(order, state->row_count, sizeof *order, compare_rows);
    for (uint32_t row = 0; row < state->row_count; row++) {
        struct ids tests = state->tests[row] = targets->tests[(uint32_t)order[row]];
        state->weight[row] = 1 / (double)tests.count;
        for (size_t i = 0; i < tests.count; i++) {
            struct ids *rows = &state->rows[tests.items[i]];
            if (!rows->count) {
                rows->items =
                    ARENA_ARRAY(state->arena, uint32_t, targets->of_test[tests.items[i]].count);
                LIST_PUSH(state->arena, &state->columns, tests.items[i]);
            }
            rows->items[rows->count++] = row;
        }
    }
}

struct cover_state cover_state_new(struct arena *arena, const struct cover_request *request)
{
    size_t rows = request->targets->count, tests = request->targets->matrix->tests.count;
    struct cover_state state = { .arena = arena,
                                 .targets = request->targets,
                                 .fixed = fixed_tests(arena, request),
                                 .tests = ARENA_ARRAY(arena, struct ids, rows),
                                 .rows = ARENA_ARRAY(arena, struct ids, tests),
                                 .weight = ARENA_ARRAY(arena, double, rows),
                                 .times = ARENA_ARRAY(arena, uint32_t, rows),
                                 .coverers = ARENA_ARRAY(arena, uint32_t, rows),
                                 .sole = ARENA_ARRAY(arena, uint32_t, tests),
                                 .gain = ARENA_ARRAY(arena, double, tests) };
    state.chosen = test_list_new(arena, request->prices, state.fixed);
    list_rows(&state, request->wanted);
    return state;
}

static void spread(struct cover_state *state, uint32_t row, double weight)
{
    struct ids tests = state->tests[row];
    for (size_t i = 0; i < tests.count; i++)
        state->gain[tests.items[i]] += weight;
    state->steps += (double)tests.count + LIST_STEPS;
}

static void put_in(struct cover_state *state, uint32_t test)
{
    test_list_add(&state->chosen, test);
    for (size_t i = 0; i < state->rows[test].count; i++) {
        uint32_t row = state->rows[test].items[i];
        if (!state->times[row]) {
            state->sole[test]++;
            spread(state, row, -state->weight[row]);
        } else if (state->times[row] == 1 && !--state->sole[state->coverers[row]]) {
            LIST_PUSH(state->arena, &state->spare, state->coverers[row]);
        }
        state->times[row]++;
        state->coverers[row] ^= test;
    }
    if (!state->sole[test])
        LIST_PUSH(state->arena, &state->spare, test);
}

static void take_out(struct cover_state *state, uint32_t test)
{
    test_list_remove(&state->chosen, test);
    state->sole[test] = 0;
    for (size_t i = 0; i < state->rows[test].count; i++) {
        uint32_t row = state->rows[test].items[i];
        state->coverers[row] ^= test;
        if (--state->times[row] == 1) {
            state->sole[state->coverers[row]]++;
        } else if (!state->times[row]) {
            spread(state, row, state->weight[row]);
            LIST_PUSH(state->arena, &state->open, row);
        }
    }
}

void cover_state_flip(struct cover_state *state, uint32_t test)
{
    (test_list_has(&state->chosen, test) ? take_out : put_in)(state, test);
    LIST_PUSH(state->arena, &state->log, test);
    state->steps += (double)state->rows[test].count + LIST_STEPS;
}

void cover_state_reset(struct cover_state *state, struct ids tests)
{
    struct test_list *chosen = &state->chosen;
    while (chosen->tests.count > state->fixed.count)
        test_list_remove(chosen, chosen->tests.items[chosen->tests.count - 1]);
    for (size_t i = 0; i < state->columns.count; i++)
        state->gain[state->columns.items[i]] = state->sole[state->columns.items[i]] = 0;
    state->open.count = state->spare.count = state->log.count = 0;
    for (uint32_t row = 0; row < state->row_count; row++) {
        state->times[row] = state->coverers[row] = 0;
        spread(state, row, state->weight[row]);
        LIST_PUSH(state->arena, &state->open, row);
    }
    for (size_t i = 0; i < tests.count; i++)
        if (state->rows[tests.items[i]].count)
            cover_state_flip(state, tests.items[i]);
}

static uint32_t best_for(struct cover_state *state, uint32_t row, uint32_t shunned)
{
    struct ids tests = state->tests[row];
    uint32_t best = shunned;
    double best_score = -INFINITY;
    for (size_t i = 0; i < tests.count; i++) {
        uint32_t test = tests.items[i];
        double score = state->gain[test] / (test_list_price(&state->chosen, test) + LEAST_PRICE);
        if (test != shunned && score > best_score) {
            best = test;
            best_score = score;
        }
    }
    state->steps += (double)tests.count + LIST_STEPS;
    return best;
}

static int compare_dearer_first(const void *left, const void *right, void *context)
{
    const struct cover_state *state = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const double *price = state->chosen.prices->test;
    return price[a] != price[b]
               ? COMPARE(price[b], price[a])
               : COMPARE(state->targets->precedence[b], state->targets->precedence[a]);
}

void cover_state_complete(struct cover_state *state, uint32_t shunned)
{
    for (size_t i = 0; i < state->open.count; i++)
        if (!state->times[state->open.items[i]])
            cover_state_flip(state, best_for(state, state->open.items[i], shunned));
    if (state->spare.count > 1)
        qsort_r(state->spare.items, state->spare.count, sizeof *state->spare.items,
                compare_dearer_first, state);
    for (size_t i = 0; i < state->spare.count; i++) {
        uint32_t test = state->spare.items[i];
        if (test_list_has(&state->chosen, test) && !state->sole[test])
            cover_state_flip(state, test);
    }
    state->open.count = state->spare.count = 0;
}

void cover_state_undo(struct cover_state *state)
{
    for (size_t left = state->log.count; left; left--)
        cover_state_flip(state, state->log.items[left - 1]);
    state->open.count = state->spare.count = state->log.count = 0;
}
