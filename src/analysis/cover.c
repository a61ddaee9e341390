/* Weighted set cover in two stages. A Lagrangian relaxation puts a price on each row, which gives
 * the lower bound and guides a greedy cover. A local search then tears out a few tests at a time.
 */
#include "analysis/cover.h"

#include <math.h>

#include "analysis/cover_state.h"
#include "base/rng.h"

enum { MOST_ROUNDS = 1500, PATIENCE_ROUNDS = 20, ROUNDS_PER_COVER = 3, TRIES_PER_TEST = 300 };
#define CLOSE_ENOUGH 1e-7

struct search {
    const struct cover_request *request;
    struct cover_state state;
    struct cover best;
    double base;       /* what every cover pays: the fixed tests and `forced` */
    bool *forced;      /* for each fixture: no cover does without it */
    uint32_t *fixture; /* for each test: its dearest other fixture, or NOT_FOUND */
    bool whole;        /* all prices are whole numbers, so the bound rounds up */
    double *row_price, *slope, *reduced, *bundle;
    struct ids bargains; /* the relaxation's choice */
};

static struct ids fixtures_of(const struct search *search, uint32_t test)
{
    return search->request->targets->matrix->tests.items[test].fixtures;
}

static void note_cover(struct search *search)
{
    const struct test_list *chosen = &search->state.chosen;
    if (cost_within(search->best.cost, chosen->cost))
        return;
    search->best.cost = chosen->cost;
    search->best.tests.count = 0;
    for (size_t i = 0; i < chosen->tests.count; i++)
        LIST_PUSH(search->state.arena, &search->best.tests, chosen->tests.items[i]);
}

static bool settled(const struct search *search)
{
    double limit = search->request->limit;
    if (limit && (cost_within(search->best.cost, limit) || search->best.lower_bound > limit))
        return true;
    return search->best.cost <= search->best.lower_bound * (1 + CLOSE_ENOUGH);
}

static bool all_need(const struct search *search, struct ids tests, uint32_t fixture)
{
    size_t i = 0;
    while (i < tests.count && ids_contain(fixtures_of(search, tests.items[i]), fixture))
        i++;
    return i == tests.count;
}

/* The relaxation ties each test to one fixture only. Leaving out the others keeps it a bound. */
static void sort_out_fixtures(struct search *search)
{
    const struct cover_state *state = &search->state;
    const struct prices *prices = search->request->prices;
    search->base = state->chosen.cost;
    search->whole = true;
    for (size_t f = 0; f < prices->matrix->fixtures.count; f++) {
        search->forced[f] = state->chosen.users[f] > 0;
        search->whole &= prices->fixture[f] == floor(prices->fixture[f]);
    }
    for (size_t row = 0; row < state->row_count; row++) {
        struct ids fixtures = fixtures_of(search, state->tests[row].items[0]);
        for (size_t i = 0; i < fixtures.count; i++)
            if (!search->forced[fixtures.items[i]] &&
                all_need(search, state->tests[row], fixtures.items[i])) {
                search->forced[fixtures.items[i]] = true;
                search->base += prices->fixture[fixtures.items[i]];
            }
    }
    for (uint32_t t = 0; t < prices->matrix->tests.count; t++) {
        struct ids fixtures = fixtures_of(search, t);
        uint32_t dearest = NOT_FOUND;
        for (size_t i = 0; i < fixtures.count; i++) {
            uint32_t f = fixtures.items[i];
            if (!search->forced[f] &&
                (dearest == NOT_FOUND || prices->fixture[f] > prices->fixture[dearest]))
                dearest = f;
        }
        search->fixture[t] = dearest;
        search->whole &= prices->test[t] == floor(prices->test[t]);
    }
}

/* With each row paying its price to whoever covers it, the best choice is every test that makes a
 * profit, where its fixture does too. Returns the cost of that, which no true cover is below. */
static double relax(struct search *search)
{
    struct cover_state *state = &search->state;
    const struct prices *prices = search->request->prices;
    double bound = search->base;
    for (size_t row = 0; row < state->row_count; row++) {
        bound += search->row_price[row];
        search->slope[row] = 1;
    }
    for (size_t f = 0; f < prices->matrix->fixtures.count; f++)
        search->bundle[f] = prices->fixture[f];
    for (size_t i = 0; i < state->columns.count; i++) {
        uint32_t t = state->columns.items[i];
        double reduced = prices->test[t];
        for (size_t k = 0; k < state->rows[t].count; k++)
            reduced -= search->row_price[state->rows[t].items[k]];
        search->reduced[t] = reduced;
        *(search->fixture[t] == NOT_FOUND ? &bound : &search->bundle[search->fixture[t]]) +=
            fmin(reduced, 0);
        state->steps += (double)state->rows[t].count + LIST_STEPS;
    }
    for (size_t f = 0; f < prices->matrix->fixtures.count; f++)
        bound += fmin(search->bundle[f], 0);
    search->bargains.count = 0;
    for (size_t i = 0; i < state->columns.count; i++) {
        uint32_t t = state->columns.items[i], f = search->fixture[t];
        if (search->reduced[t] >= 0 || (f != NOT_FOUND && search->bundle[f] >= 0))
            continue;
        LIST_PUSH(state->arena, &search->bargains, t);
        for (size_t k = 0; k < state->rows[t].count; k++)
            search->slope[state->rows[t].items[k]]--;
    }
    return bound;
}

/* Rows that the choice leaves open get dearer, and those that it covers twice cheaper. */
static void move_prices(struct search *search, double distance)
{
    double norm = 0;
    for (size_t row = 0; row < search->state.row_count; row++)
        if (search->slope[row] > 0 || search->row_price[row] > 0)
            norm += search->slope[row] * search->slope[row];
    for (size_t row = 0; norm > 0 && row < search->state.row_count; row++)
        search->row_price[row] =
            fmax(0, search->row_price[row] + distance / norm * search->slope[row]);
}

static void cover_by_prices(struct search *search, struct ids start)
{
    struct cover_state *state = &search->state;
    double least = 1e-4 * search->best.cost / (double)state->row_count;
    for (size_t row = 0; row < state->row_count; row++)
        state->weight[row] = search->row_price[row] + least;
    cover_state_reset(state, start);
    cover_state_complete(state, NOT_FOUND);
    note_cover(search);
}

static void raise_bound(struct search *search, double steps)
{
    struct cover_state *state = &search->state;
    for (size_t row = 0; row < state->row_count; row++) {
        search->row_price[row] = INFINITY;
        for (size_t i = 0; i < state->tests[row].count; i++) {
            uint32_t t = state->tests[row].items[i];
            search->row_price[row] = fmin(search->row_price[row], search->request->prices->test[t] /
                                                                      (double)state->rows[t].count);
        }
    }
    double pace = 1, highest = 0;
    for (int round = 0, stalled = 0; round < MOST_ROUNDS && pace > 1e-4; round++) {
        double bound = relax(search);
        stalled = bound > highest ? 0 : stalled + 1;
        highest = fmax(highest, bound);
        search->best.lower_bound = search->whole ? ceil(highest * (1 - CLOSE_ENOUGH)) : highest;
        if (settled(search) || state->steps > steps)
            break;
        if (round % ROUNDS_PER_COVER == 0)
            cover_by_prices(search, round % 2 ? (struct ids){ 0 } : search->bargains);
        if (stalled && stalled % PATIENCE_ROUNDS == 0)
            pace /= 2;
        move_prices(search, pace * (search->best.cost - bound));
    }
}

static uint32_t any_of(struct rng *rng, struct ids list)
{
    return list.items[rng_below(rng, list.count)];
}

/* Takes out tests whose work the test, or a rival of it, could do. */
static void tear_around(struct cover_state *state, struct rng *rng, uint32_t test)
{
    for (uint32_t left = rng_below(rng, 6); left; left--) {
        uint32_t rival = any_of(rng, state->tests[any_of(rng, state->rows[test])]);
        uint32_t row = any_of(rng, state->rows[rival]);
        if (state->times[row] == 1 && state->coverers[row] != test)
            cover_state_flip(state, state->coverers[row]);
    }
}

/* Takes out all who need the test's fixture, or, if it is new, the rivals of all who could. */
static void tear_fixture(struct search *search, uint32_t test)
{
    struct cover_state *state = &search->state;
    struct ids users = state->targets->users[search->fixture[test]];
    bool opened = test_list_has(&state->chosen, test);
    for (size_t i = 0; i < users.count; i++) {
        struct ids rows = state->rows[users.items[i]];
        if (!opened && rows.count && test_list_has(&state->chosen, users.items[i]))
            cover_state_flip(state, users.items[i]);
        for (size_t k = 0; opened && k < rows.count; k++)
            if (state->times[rows.items[k]] == 1 && state->coverers[rows.items[k]] != test)
                cover_state_flip(state, state->coverers[rows.items[k]]);
        state->steps += (double)rows.count + 1;
    }
}

static void improve(struct search *search, double steps)
{
    struct cover_state *state = &search->state;
    struct rng rng = { 1 };
    for (size_t row = 0; row < state->row_count; row++)
        state->weight[row] = 1 / (double)state->tests[row].count;
    cover_state_reset(state, search->best.tests);
    cover_state_complete(state, NOT_FOUND);
    for (size_t tries = TRIES_PER_TEST * state->columns.count;
         tries && state->steps < steps && !settled(search); tries--) {
        struct ids held = { state->chosen.tests.items + state->fixed.count,
                            state->chosen.tests.count - state->fixed.count, 0 };
        uint32_t test = any_of(&rng, tries % 2 ? held : state->columns);
        double before = state->chosen.cost;
        state->log.count = 0;
        cover_state_flip(state, test);
        if (search->fixture[test] != NOT_FOUND && !rng_below(&rng, 4))
            tear_fixture(search, test);
        else
            tear_around(state, &rng, test);
        cover_state_complete(state, test);
        if (!cost_within(state->chosen.cost, before))
            cover_state_undo(state);
        search->best.cost = fmin(search->best.cost, state->chosen.cost);
    }
    /* No step made it dearer, so the last cover is the best, and only that one is copied. */
    search->best.cost = INFINITY;
    note_cover(search);
}

struct cover cover_find(struct arena *arena, const struct cover_request *request)
{
    struct arena *scratch = arena_new();
    const struct matrix *matrix = request->targets->matrix;
    struct search search = { .request = request,
                             .state = cover_state_new(scratch, request),
                             .best = { .cost = INFINITY },
                             .forced = ARENA_ARRAY(scratch, bool, matrix->fixtures.count),
                             .fixture = ARENA_ARRAY(scratch, uint32_t, matrix->tests.count),
                             .row_price = ARENA_ARRAY(scratch, double, request->targets->count),
                             .slope = ARENA_ARRAY(scratch, double, request->targets->count),
                             .reduced = ARENA_ARRAY(scratch, double, matrix->tests.count),
                             .bundle = ARENA_ARRAY(scratch, double, matrix->fixtures.count) };
    sort_out_fixtures(&search);
    search.best.lower_bound = search.base;
    cover_state_reset(&search.state, request->start);
    cover_state_complete(&search.state, NOT_FOUND);
    note_cover(&search);
    if (search.state.row_count && search.state.steps < request->steps && !settled(&search)) {
        raise_bound(&search, request->steps * 0.7);
        improve(&search, request->steps);
    }
    struct cover best = { .tests = ids_copy(arena, search.best.tests),
                          .cost = prices_total(request->prices, search.best.tests) };
    best.lower_bound = fmin(search.best.lower_bound, best.cost);
    arena_free(scratch);
    return best;
}
