/* Dividing work among workers. */
#include <math.h>

#include "plan/balance.h"
#include "support.h"

static void expect_ids(struct ids found, const uint32_t *expected, size_t count)
{
    assert_int_equal(found.count, count);
    assert_memory_equal(found.items, expected, count * sizeof *expected);
}

static void test_only_long_work_moves(void **state)
{
    const double ms[] = { 1, 20, 3, NAN, 50, 2, 20 };
    expect_ids(balance_long_first(*state, ms, COUNT_OF(ms), 10),
               (uint32_t[]){ 4, 1, 6, 0, 2, 3, 5 }, COUNT_OF(ms));
}

static void test_a_slow_test_gets_a_worker_to_itself(void **state)
{
    struct matrix *matrix = matrix_from(*state, "......");
    struct ids all = ids_up_to(*state, 6);
    expect_ids(balance_cuts(*state, matrix, all, 2), (uint32_t[]){ 3, 6 }, 2);
    matrix->tests.items[5].cost_ms = 100;
    expect_ids(balance_cuts(*state, matrix, all, 2), (uint32_t[]){ 5, 6 }, 2);
    matrix->tests.items[0].setup_ms = 900;
    expect_ids(balance_cuts(*state, matrix, all, 3), (uint32_t[]){ 1, 5, 6 }, 3);
}

static void test_cuts_hold_every_test_once(void **state)
{
    struct rng rng = { 1 };
    for (int round = 0; round < 200; round++) {
        size_t count = 1 + rng_below(&rng, 30), parts = 1 + rng_below(&rng, 8);
        struct matrix *matrix = matrix_at_random(*state, &rng, count, 1, ".");
        for (size_t t = 0; t < count; t++)
            matrix->tests.items[t].cost_ms = rng_below(&rng, 9) ? exp2(rng_below(&rng, 12)) : NAN;
        struct ids ends = balance_cuts(*state, matrix, ids_up_to(*state, count), parts);
        assert_in_range(ends.count, 1, parts);
        assert_int_equal(ends.items[ends.count - 1], count);
        for (size_t i = 0; i < ends.count; i++)
            assert_true(ends.items[i] > (i ? ends.items[i - 1] : 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_only_long_work_moves),
        ARENA_TEST(test_a_slow_test_gets_a_worker_to_itself),
        ARENA_TEST(test_cuts_hold_every_test_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
