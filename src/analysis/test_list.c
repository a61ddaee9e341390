#include "analysis/test_list.h"

#include <math.h>

struct prices prices_new(struct arena *arena, const struct matrix *matrix, bool by_count)
{
    struct prices prices = { matrix, ARENA_ARRAY(arena, double, matrix->tests.count),
                             ARENA_ARRAY(arena, double, matrix->fixtures.count) };
    double sum_ms = 0, timed = 0;
    for (size_t t = 0; t < matrix->tests.count && !by_count; t++)
        if (!isnan(matrix->tests.items[t].cost_ms)) {
            sum_ms += matrix->tests.items[t].cost_ms;
            timed++;
        }
    for (size_t t = 0; t < matrix->tests.count; t++) {
        double cost_ms = matrix->tests.items[t].cost_ms;
        prices.test[t] = !timed ? 1 : fmax(0, isnan(cost_ms) ? sum_ms / timed : cost_ms);
    }
    for (size_t f = 0; f < matrix->fixtures.count && timed; f++)
        prices.fixture[f] = fmax(0, matrix->fixtures.items[f].cost_ms);
    return prices;
}

double prices_total(const struct prices *prices, struct ids tests)
{
    struct arena *arena = arena_new();
    double cost = test_list_new(arena, prices, tests).cost;
    arena_free(arena);
    return cost;
}

struct test_list test_list_new(struct arena *arena, const struct prices *prices, struct ids tests)
{
    size_t count = prices->matrix->tests.count;
    struct test_list chosen = { .prices = prices,
                                .tests = { ARENA_ARRAY(arena, uint32_t, count), 0, count },
                                .place = ARENA_ARRAY(arena, uint32_t, count),
                                .users =
                                    ARENA_ARRAY(arena, uint32_t, prices->matrix->fixtures.count) };
    for (size_t i = 0; i < tests.count; i++)
        test_list_add(&chosen, tests.items[i]);
    return chosen;
}

static struct ids fixtures_of(const struct test_list *chosen, uint32_t test)
{
    const struct matrix *matrix = chosen->prices->matrix;
    return matrix->fixtures.count ? matrix->tests.items[test].fixtures : (struct ids){ 0 };
}

double test_list_price(const struct test_list *chosen, uint32_t test)
{
    struct ids fixtures = fixtures_of(chosen, test);
    double price = chosen->prices->test[test];
    for (size_t i = 0; i < fixtures.count; i++)
        if (!chosen->users[fixtures.items[i]])
            price += chosen->prices->fixture[fixtures.items[i]];
    return price;
}

bool test_list_affords(const struct test_list *chosen, uint32_t test, double limit)
{
    return cost_within(chosen->cost + test_list_price(chosen, test), limit);
}

void test_list_add(struct test_list *chosen, uint32_t test)
{
    if (test_list_has(chosen, test))
        return;
    struct ids fixtures = fixtures_of(chosen, test);
    chosen->cost += test_list_price(chosen, test);
    for (size_t i = 0; i < fixtures.count; i++)
        chosen->users[fixtures.items[i]]++;
    chosen->tests.items[chosen->tests.count++] = test;
    chosen->place[test] = (uint32_t)chosen->tests.count;
}

void test_list_remove(struct test_list *chosen, uint32_t test)
{
    struct ids fixtures = fixtures_of(chosen, test);
    for (size_t i = 0; i < fixtures.count; i++)
        chosen->users[fixtures.items[i]]--;
    chosen->cost -= test_list_price(chosen, test);
    uint32_t last = chosen->tests.items[--chosen->tests.count];
    chosen->tests.items[chosen->place[test] - 1] = last;
    chosen->place[last] = chosen->place[test];
    chosen->place[test] = 0;
}
