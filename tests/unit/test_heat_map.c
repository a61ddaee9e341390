#include "base/buffer.h"
#include "base/rng.h"
#include "report/heat_map.h"
#include "support.h"

static struct ranking *ranking_of(struct arena *arena, const struct matrix *matrix)
{
    return ranking_new(arena, matrix, 2000, RANK_BY_RATE);
}

static struct heat_map map_of(struct arena *arena, const char *rows)
{
    return heat_map_new(arena, ranking_of(arena, matrix_from(arena, rows)));
}

static void test_interleaved_groups_become_blocks(void **state)
{
    struct heat_map map = map_of(*state, "..... F.F.. .F.E. F.F.. .F.F. ...?.");
    assert_string_equal(strings_join(*state, map.rows, " "), "990000 990000 009900 00990? 000000");
    assert_int_equal(map.similarity.twins.count, 1); /* the unknown cell may tell two apart */
    assert_int_equal(map.similarity.tests.items[4], 4);
}

static void test_load_errors_and_crashes_make_no_twins(void **state)
{
    struct matrix *matrix = matrix_from(*state, "...... EE.... ..FF.. ....F.");
    for (uint32_t t = 0; t < 6; t++)
        if (t != 3)
            row_set(*state, &matrix->mutants.items[0].row, t, OUTCOME_LOAD_ERROR, false);
    struct similarity similarity = similarity_find(*state, ranking_of(*state, matrix));
    assert_int_equal(similarity.load_errors, 1);
    assert_int_equal(similarity.mutants.count, 3);
    assert_int_equal(similarity.twins.count, 1);
    assert_true(ids_equal(similarity.twins.items[0], (struct ids){ (uint32_t[]){ 2, 3 }, 2, 2 }));
}

static void test_an_open_row_is_unknown_where_it_has_no_result(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F-.");
    matrix->mutants.items[0].row.complete = false;
    assert_string_equal(
        strings_join(*state, heat_map_new(*state, ranking_of(*state, matrix)).rows, ""), "9?0");
}

static void test_a_lone_catch_shows_in_a_large_matrix(void **state)
{
    struct buffer row = { 0 };
    for (int t = 0; t < 5000; t++)
        buffer_add_char(&row, t == 4321 ? 'F' : '.');
    struct heat_map map = map_of(*state, buffer_finish(&row, *state));
    assert_true(map.rows.count < 500 && map.rows.count * map.tests_per_row >= 5000);
    assert_string_equal(map.rows.items[0], "1");
    assert_string_equal(map.rows.items[1], "0");
}

static void test_twins_are_exactly_the_tests_with_the_same_catches(void **state)
{
    enum { TESTS = 24, MUTANTS = 4 };
    struct rng rng = { 7 };
    for (int round = 0; round < 50; round++) {
        struct buffer rows = { 0 };
        for (int i = 1; i < (TESTS + 1) * MUTANTS; i++)
            buffer_add_char(&rows, (char)(i % (TESTS + 1) ? "F."[rng_below(&rng, 2)] : ' '));
        struct matrix *matrix = matrix_from(*state, buffer_finish(&rows, *state));
        struct catches catches = catches_index(*state, matrix);
        struct similarity similarity = similarity_find(*state, ranking_of(*state, matrix));
        size_t group_of[TESTS] = { 0 };
        for (size_t g = 0; g < similarity.twins.count; g++)
            for (size_t i = 0; i < similarity.twins.items[g].count; i++)
                group_of[similarity.twins.items[g].items[i]] = g + 1;
        for (size_t a = 0; a < TESTS; a++)
            for (size_t b = 0; b < a; b++)
                assert_int_equal(group_of[a] && group_of[a] == group_of[b],
                                 catches.by_test[a].count &&
                                     ids_equal(catches.by_test[a], catches.by_test[b]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_interleaved_groups_become_blocks),
        ARENA_TEST(test_load_errors_and_crashes_make_no_twins),
        ARENA_TEST(test_an_open_row_is_unknown_where_it_has_no_result),
        ARENA_TEST(test_a_lone_catch_shows_in_a_large_matrix),
        ARENA_TEST(test_twins_are_exactly_the_tests_with_the_same_catches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
