/* What a matrix says of its mutants: the share that is caught, and the order of the survivors. */
#include "analysis/survivors.h"
#include "support.h"

/* One test catches four mutants in five. Rows are filled in the planner's order up to `filled`, and
 * `sought` more of the caught ones have a result. */
static struct caught_share stopped_run(struct arena *arena, uint64_t seed, size_t filled,
                                       size_t sought)
{
    struct strings rows = { 0 };
    for (int m = 0; m < 200; m++)
        LIST_PUSH(arena, &rows, m % 5 ? "F" : ".");
    struct matrix *matrix = matrix_from(arena, strings_join(arena, rows, " "));
    struct ids order = ids_up_to(arena, rows.count);
    rng_shuffle(&(struct rng){ seed }, order);
    for (size_t i = filled; i < order.count; i++)
        if (order.items[i] % 5 == 0 || i < order.count - sought)
            matrix->mutants.items[order.items[i]].row = (struct row){ 0 };
        else
            matrix->mutants.items[order.items[i]].row.complete = false;
    matrix->run.seed = seed;
    matrix->run.finished = false;
    struct catches catches = catches_index(arena, matrix);
    return estimate_caught(matrix, &catches);
}

static void test_the_range_of_a_stopped_run_holds_the_truth(void **state)
{
    int held = 0;
    double sum = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct caught_share share = stopped_run(*state, seed, 30, 80);
        assert_int_equal(share.drawn, 30);
        held += share.range.low <= 0.8 && 0.8 <= share.range.high;
        sum += share.estimate;
    }
    assert_in_range(held, 184, 199);
    assert_float_equal(sum / 200, 0.8, 0.02);
}

static void test_sought_kills_give_bounds_and_no_estimate(void **state)
{
    struct caught_share share = stopped_run(*state, 1, 0, 200);
    assert_int_equal(share.drawn, 0);
    assert_true(share.bounds.low == 0.8 && share.bounds.high == 1);
}

static void test_the_least_checked_function_comes_first(void **state)
{
    static const char *const functions[] = { "half", "half",   "half",   "half", "none",
                                             "none", "hollow", "hollow", "half", "dead" };
    struct matrix *matrix = matrix_from(*state, ". . F F . . . F . -");
    for (size_t m = 0; m < COUNT_OF(functions); m++)
        matrix->mutants.items[m].function = functions[m];
    matrix->mutants.items[0].blunt = matrix->mutants.items[2].blunt = true;
    matrix->mutants.items[6].blunt = matrix->mutants.items[9].unreached = true;
    struct survivors found =
        survivors_find(*state, ranking_new(*state, matrix, 2000, RANK_BY_RATE));
    struct strings order = { 0 };
    for (size_t i = 0; i < found.groups.count; i++)
        LIST_PUSH(*state, &order, found.groups.items[i].function);
    assert_string_equal(strings_join(*state, order, " "), "hollow none half dead");
    assert_int_equal(found.counts[SURVIVOR_UNNOTICED], 6);
    assert_int_equal(found.counts[SURVIVOR_UNREACHED], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_the_range_of_a_stopped_run_holds_the_truth),
        ARENA_TEST(test_sought_kills_give_bounds_and_no_estimate),
        ARENA_TEST(test_the_least_checked_function_comes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
