/* The matrix's lists and rows, and the status that a row gives its mutant. */
#include <math.h>

#include "analysis/catches.h"
#include "support.h"

static void test_a_name_keeps_its_first_place(void **state)
{
    uint32_t (*const adders[])(struct matrix *, const char *) = { matrix_add_test, matrix_add_file,
                                                                  matrix_add_fixture };
    struct matrix *matrix = matrix_new(*state);
    for (size_t i = 0; i < COUNT_OF(adders); i++) {
        char name[] = "a";
        assert_int_equal(adders[i](matrix, name), 0);
        *name = 'b';
        assert_int_equal(adders[i](matrix, name), 1);
        assert_int_equal(adders[i](matrix, "a"), 0);
    }
    assert_string_equal(strings_join(*state, matrix_test_ids(*state, matrix), " "), "a b");
    assert_true(isnan(matrix->tests.items[0].cost_ms));
    assert_int_equal(matrix->files.count, 2);
    assert_string_equal(matrix->files.items[0].path, "a");
    assert_int_equal(matrix->fixtures.count, 2);
    assert_string_equal(matrix->fixtures.items[0].name, "a");
}

static void test_kept_mutants_take_the_given_order(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F . E");
    matrix_keep_mutants(matrix, (struct ids){ (uint32_t[]){ 2, 0 }, 2, 2 });
    assert_string_equal(strings_join(*state, matrix_mutant_ids(*state, matrix), " "), "m2 m0");
    assert_int_equal(map_get(&matrix->mutant_ids, "m0"), 1);
    assert_int_equal(map_get(&matrix->mutant_ids, "m1"), NOT_FOUND);
}

static void test_a_row_holds_the_last_outcome_of_each_test(void **state)
{
    enum { TESTS = 9 };
    struct row row = { .complete = true };
    enum outcome model[TESTS];
    for (uint32_t t = 0; t < TESTS; t++)
        model[t] = OUTCOME_UNREACHED;
    for (uint64_t step = 0; step < 500; step++) {
        uint64_t draw = hash_bytes(&step, sizeof step, 0);
        model[draw % TESTS] = (enum outcome)(draw / TESTS % OUTCOME_COUNT);
        row_set(*state, &row, (uint32_t)(draw % TESTS), model[draw % TESTS], false);
        size_t listed = 0;
        for (uint32_t t = 0; t < TESTS; t++) {
            assert_int_equal(row_outcome(&row, t), model[t]);
            listed += model[t] != OUTCOME_UNREACHED;
        }
        assert_int_equal(row.cells.count + row.passed.count, listed);
    }
}

static void test_sorting_makes_a_row_searchable(void **state)
{
    struct cell cells[] = { { .test = 3, .outcome = OUTCOME_ERROR }, { .outcome = OUTCOME_FAIL } };
    struct matrix *matrix = matrix_from(*state, ".....");
    struct row *row = &matrix->mutants.items[0].row;
    *row = (struct row){ .cells = { cells, 2, 2 }, .passed = { (uint32_t[]){ 2, 1 }, 2, 2 } };
    row_sort(row);
    assert_string_equal(row_letters(*state, matrix, 0), "F..E?");
}

static void test_outcomes_are_read_by_their_names(void **state)
{
    (void)state;
    enum outcome read;
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        assert_true(outcome_from_name(outcome_name(outcome), &read));
        assert_int_equal(read, outcome);
    }
    assert_false(outcome_from_name("killed", &read));
    assert_string_equal(origin_name(ORIGIN_HISTORY), "history");
}

static void test_only_a_persons_mutant_is_invalid_when_rejected(void **state)
{
    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++) {
        struct mutant *mutant = matrix_from(*state, "F")->mutants.items;
        mutant->origin = origin;
        mutant_reject(mutant, "stale");
        bool by_hand = text_in_list("tree|replacement|patch", '|', origin_name(origin));
        assert_int_equal(mutant->rejection, by_hand ? REJECTION_INVALID : REJECTION_UNVIABLE);
        assert_string_equal(mutant->reason, "stale");
        assert_int_equal(mutant->row.cells.count, 0);
    }
}

static void test_only_tests_that_vote_decide_a_status(void **state)
{
    struct matrix *matrix = matrix_from(*state, "?F. S?. .SF ..? --- ... F.. F..");
    matrix->tests.items[2].frozen = true;
    matrix->mutants.items[4].unreached = true;
    matrix->mutants.items[5].row.complete = false;
    matrix->mutants.items[6].rejection = REJECTION_UNVIABLE;
    matrix->mutants.items[7].rejection = REJECTION_INVALID;
    struct catches catches = catches_index(*state, matrix);
    struct strings names = { 0 };
    for (size_t m = 0; m < matrix->mutants.count; m++)
        LIST_PUSH(*state, &names, status_name(catches.status[m]));
    assert_string_equal(strings_join(*state, names, " "),
                        "caught unknown survived survived unreached unknown unviable invalid");
    assert_int_equal(catches.status_counts[STATUS_SURVIVED], 2);
    assert_int_equal(catches.by_test[0].count, 0);
    assert_int_equal(catches.by_test[1].count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_a_name_keeps_its_first_place),
        ARENA_TEST(test_kept_mutants_take_the_given_order),
        ARENA_TEST(test_a_row_holds_the_last_outcome_of_each_test),
        ARENA_TEST(test_sorting_makes_a_row_searchable),
        ARENA_TEST(test_outcomes_are_read_by_their_names),
        ARENA_TEST(test_only_a_persons_mutant_is_invalid_when_rejected),
        ARENA_TEST(test_only_tests_that_vote_decide_a_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
