#include "analysis/basket.h"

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
    double cost = basket_new(arena, prices, tests).cost;
    arena_free(arena);
    return cost;
}

struct basket basket_new(struct arena *arena, const struct prices *prices, struct ids tests)
{
    size_t count = prices->matrix->tests.count;
    struct basket basket = { .prices = prices,
                             .tests = { ARENA_ARRAY(arena, uint32_t, count), 0, count },
                             .place = ARENA_ARRAY(arena, uint32_t, count),
                             .users =
                                 ARENA_ARRAY(arena, uint32_t, prices->matrix->fixtures.count) };
    for (size_t i = 0; i < tests.count; i++)
        basket_add(&basket, tests.items[i]);
    return basket;
}

static struct ids fixtures_of(const struct basket *basket, uint32_t test)
{
    const struct matrix *matrix = basket->prices->matrix;
    return matrix->fixtures.count ? matrix->tests.items[test].fixtures : (struct ids){ 0 };
}

double basket_price(const struct basket *basket, uint32_t test)
{
    struct ids fixtures = fixtures_of(basket, test);
    double price = basket->prices->test[test];
    for (size_t i = 0; i < fixtures.count; i++)
        if (!basket->users[fixtures.items[i]])
            price += basket->prices->fixture[fixtures.items[i]];
    return price;
}

bool basket_affords(const struct basket *basket, uint32_t test, double limit)
{
    return cost_within(basket->cost + basket_price(basket, test), limit);
}

void basket_add(struct basket *basket, uint32_t test)
{
    if (basket_has(basket, test))
        return;
    struct ids fixtures = fixtures_of(basket, test);
    basket->cost += basket_price(basket, test);
    for (size_t i = 0; i < fixtures.count; i++)
        basket->users[fixtures.items[i]]++;
    basket->tests.items[basket->tests.count++] = test;
    basket->place[test] = (uint32_t)basket->tests.count;
}

void basket_remove(struct basket *basket, uint32_t test)
{
    struct ids fixtures = fixtures_of(basket, test);
    for (size_t i = 0; i < fixtures.count; i++)
        basket->users[fixtures.items[i]]--;
    basket->cost -= basket_price(basket, test);
    uint32_t last = basket->tests.items[--basket->tests.count];
    basket->tests.items[basket->place[test] - 1] = last;
    basket->place[last] = basket->place[test];
    basket->place[test] = 0;
}
