#include <string.h>

#include "run/cluster/merge.h"
#include "run/cluster/shard.h"
#include "support.h"

#define ROWS "F.- .F- --T FFF ... E.S .?."

static struct shard *cut(struct arena *arena, uint32_t count)
{
    struct shard *shards = ARENA_ARRAY(arena, struct shard, count);
    for (uint32_t i = 0; i < count; i++) {
        struct matrix *matrix = matrix_from(arena, ROWS);
        matrix->run.shard = i + 1;
        matrix->run.shards = count;
        for (size_t t = 0; t < matrix->tests.count; t++)
            matrix->tests.items[t].inputs = 1;
        shard_cut(matrix);
        shards[i] = (struct shard){ arena_printf(arena, "%u.db", i + 1), matrix };
    }
    return shards;
}

static const char *merged_rows(struct arena *arena, struct shard *shards, size_t count)
{
    struct error err;
    if (!merge_check(arena, shards, count, &err))
        return arena_strdup(arena, err.message);
    struct matrix *whole = merge_matrices(shards, count);
    struct strings rows = { 0 };
    for (uint32_t m = 0; m < whole->mutants.count; m++)
        LIST_PUSH(arena, &rows, row_letters(arena, whole, m));
    return strings_join(arena, rows, " ");
}

static void test_any_number_of_even_shards_gives_the_whole(void **state)
{
    for (uint32_t count = 1; count < 10; count++) {
        struct shard *shards = cut(*state, count);
        for (uint32_t i = 0; i < count; i++)
            assert_in_range(shards[i].matrix->mutants.count, 7 / count, (7 + count - 1) / count);
        assert_string_equal(merged_rows(*state, shards, count), ROWS);
    }
}

static void test_failure_on_like_hardware_quarantines(void **state)
{
    struct shard *shards = cut(*state, 2);
    shards[1].matrix->tests.items[0].suite.failed = 1;
    assert_string_equal(merged_rows(*state, shards, 2), "-.- -F- --T -FF -.. -.S -?.");
    assert_int_equal(shards->matrix->tests.items[0].suite.failed, 1);
}

static void test_other_hardware_gives_no_cost_or_stability(void **state)
{
    struct shard *shards = cut(*state, 2);
    struct matrix *other = shards[1].matrix;
    other->run.machine = "a slower one";
    other->tests.items[0].suite.failed = 1;
    other->tests.items[0].cost_ms = 900;
    merged_rows(*state, shards, 2);
    const struct matrix *whole = shards->matrix;
    assert_string_equal(whole->run.machine, "a machine");
    assert_true(whole->tests.items[0].cost_ms == 1 && !whole->tests.items[0].suite.failed);
    for (size_t m = 0; m < other->mutants.count; m++)
        assert_int_equal(*row_letters(*state, whole, other->mutants.items[m].ordinal), '?');
}

static void test_shards_of_other_runs_are_refused(void **state)
{
    struct shard *shards = cut(*state, 2);
    matrix_add_test(shards[1].matrix, "extra");
    assert_non_null(strstr(merged_rows(*state, shards, 2), "only one has the test 'extra'"));
    shards[0].matrix->run.inputs = (struct run_inputs){ .options = 1, .parts = "--seed=1" };
    shards[1].matrix->run.inputs = (struct run_inputs){ .options = 2, .parts = "--seed=2" };
    assert_non_null(strstr(merged_rows(*state, shards, 2), "different options (--seed)"));
    shards[1] = cut(*state, 3)[1];
    assert_non_null(strstr(merged_rows(*state, shards, 2), "different cuts"));
    assert_string_equal(merged_rows(*state, cut(*state, 4), 2), "shards 3/4, 4/4 are missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_any_number_of_even_shards_gives_the_whole),
        ARENA_TEST(test_failure_on_like_hardware_quarantines),
        ARENA_TEST(test_other_hardware_gives_no_cost_or_stability),
        ARENA_TEST(test_shards_of_other_runs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
