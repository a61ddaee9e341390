/* basket.h: a list of tests and its cost, with each shared fixture paid once. No I/O. */
#ifndef KILLRATE_ANALYSIS_BASKET_H
#define KILLRATE_ANALYSIS_BASKET_H

#include "analysis/matrix.h"

struct prices {
    const struct matrix *matrix;
    double *test, *fixture;
};

/* In milliseconds; a test that was not timed costs the mean of the others. With `by_count`, or
 * where no test is timed, each test costs 1 and fixtures are free. */
struct prices prices_new(struct arena *arena, const struct matrix *matrix, bool by_count);
double prices_total(const struct prices *prices, struct ids tests);

struct basket {
    const struct prices *prices;
    struct ids tests; /* in the order of adding, until one is removed */
    uint32_t *place;  /* for each test: 1 + its place in `tests`, or 0 */
    uint32_t *users;  /* for each fixture: the tests in the basket that need it */
    double cost;
};

struct basket basket_new(struct arena *arena, const struct prices *prices, struct ids tests);
/* What adding the test would cost. */
double basket_price(const struct basket *basket, uint32_t test);
/* Whether the cost with the test would be at most `limit`. */
bool basket_affords(const struct basket *basket, uint32_t test, double limit);
/* Nothing happens to a test that is in it already. */
void basket_add(struct basket *basket, uint32_t test);
void basket_remove(struct basket *basket, uint32_t test);

static inline bool basket_has(const struct basket *basket, uint32_t test)
{
    return basket->place[test] != 0;
}

/* At most `limit`, but for the rounding of sums. */
static inline bool cost_within(double cost, double limit)
{
    return cost <= limit * (1 + 1e-9);
}

#endif
