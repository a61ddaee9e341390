/* test_list.h: a list of tests and its cost, with each shared fixture paid once. No I/O. */
#ifndef KILLRATE_ANALYSIS_TEST_LIST_H
#define KILLRATE_ANALYSIS_TEST_LIST_H

#include "model/matrix.h"

struct prices {
    const struct matrix *matrix;
    double *test, *fixture;
};

/* In milliseconds; a test that was not timed costs the mean of the others. With `by_count`, or
 * where no test is timed, each test costs 1 and fixtures are free. */
struct prices prices_new(struct arena *arena, const struct matrix *matrix, bool by_count);
double prices_total(const struct prices *prices, struct ids tests);

struct test_list {
    const struct prices *prices;
    struct ids tests; /* in the order of adding, until one is removed */
    uint32_t *place;  /* for each test: 1 + its place in `tests`, or 0 */
    uint32_t *users;  /* for each fixture: the tests in the list that need it */
    double cost;
};

struct test_list test_list_new(struct arena *arena, const struct prices *prices, struct ids tests);
/* What adding the test would cost. */
double test_list_price(const struct test_list *chosen, uint32_t test);
/* Whether the cost with the test would be at most `limit`. */
bool test_list_affords(const struct test_list *chosen, uint32_t test, double limit);
/* Nothing happens to a test that is in it already. */
void test_list_add(struct test_list *chosen, uint32_t test);
void test_list_remove(struct test_list *chosen, uint32_t test);

static inline bool test_list_has(const struct test_list *chosen, uint32_t test)
{
    return chosen->place[test] != 0;
}

/* At most `limit`, but for the rounding of sums. */
static inline bool cost_within(double cost, double limit)
{
    return cost <= limit * (1 + 1e-9);
}

#endif
