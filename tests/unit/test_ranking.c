/* The figures, notes and order of a ranking. */
#include <math.h>

#include "analysis/ranking.h"
#include "support.h"

enum { BUDGET_MS = 2000 };

static struct ranking *rank(struct matrix *matrix, enum rank_key key)
{
    return ranking_new(matrix->arena, matrix, BUDGET_MS, key);
}

/* The tests' numbers, best first. */
static const char *order_of(struct matrix *matrix, enum rank_key key)
{
    struct ranking *ranking = rank(matrix, key);
    char *text = ARENA_ARRAY(matrix->arena, char, ranking->order.count + 1);
    for (size_t i = 0; i < ranking->order.count; i++) {
        text[i] = (char)('0' + ranking->order.items[i]);
        assert_int_equal(ranking->ranks[ranking->order.items[i]].rank, i + 1);
    }
    return text;
}

static const char *notes_of(struct matrix *matrix, uint32_t test)
{
    return strings_join(matrix->arena, rank(matrix, RANK_BY_RATE)->ranks[test].notes, " ");
}

/* For each test, the number of the one that covers it, or '-'. */
static const char *covers_of(struct matrix *matrix)
{
    struct ranking *ranking = rank(matrix, RANK_BY_RATE);
    char *text = ARENA_ARRAY(matrix->arena, char, matrix->tests.count + 1);
    for (size_t t = 0; t < matrix->tests.count; t++) {
        uint32_t other = ranking->ranks[t].covered_by;
        text[t] = other == NOT_FOUND ? '-' : (char)('0' + other);
    }
    return text;
}

static void test_evidence_counts_each_kind_of_cell(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FF.F T.-. E.?. F.-. FF.. -CE.");
    matrix->mutants.items[3].blunt = true;
    matrix->mutants.items[4].rejection = REJECTION_UNVIABLE;
    matrix->tests.items[3].frozen = true;
    matrix->tests.items[0].cost_ms = 4;
    struct ranking *ranking = rank(matrix, RANK_BY_RATE);
    const struct evidence expected[] = {
        { .kills = 2, .catches = 4, .unique = 2, .timeout_kills = 1, .reached = 4 },
        { .kills = 1, .catches = 2, .reached = 5 },
        { .catches = 1, .unknown = 1, .no_result = 1, .reached = 3 },
        { .reached = 5 },
    };
    for (size_t t = 0; t < COUNT_OF(expected); t++)
        assert_memory_equal(&ranking->ranks[t].evidence, &expected[t], sizeof expected[t]);
    assert_float_equal(ranking->ranks[0].rate, 500, 0);
    assert_int_equal(ranking->verdict_counts[VERDICT_KEEP], 2);
    assert_int_equal(ranking->verdict_counts[VERDICT_QUARANTINE], 1);
    assert_true(ids_equal(ranking_kills_of(*state, ranking, 0), ids_up_to(*state, 2)));
    matrix->tests.items[0].cost_ms = NAN;
    assert_true(isnan(rank(matrix, RANK_BY_RATE)->ranks[0].rate));
}

static void test_an_open_row_is_unknown_only_where_it_has_no_result(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F.?-. .....");
    matrix->mutants.items[0].row.complete = false;
    const struct test_rank *ranks = rank(matrix, RANK_BY_RATE)->ranks;
    const uint32_t expected[] = { 0, 0, 1, 1, 0 };
    for (size_t t = 0; t < COUNT_OF(expected); t++)
        assert_int_equal(ranks[t].evidence.unknown, expected[t]);
}

static void test_a_catch_that_no_killer_shares_saves_a_test(void **state)
{
    const struct test_rank *ranks =
        rank(matrix_from(*state, ".F.. EF.. ..EC"), RANK_BY_RATE)->ranks;
    assert_int_equal(ranks[0].judgement.verdict, VERDICT_TAUTOLOGY);
    assert_string_equal(ranks[2].judgement.reason, "only-catcher");
    assert_int_equal(ranks[2].evidence.not_covered_by_killers, 1);
    assert_int_equal(ranks[3].evidence.not_covered_by_killers, 1);
}

static void test_a_cover_catches_all_and_is_no_dearer(void **state)
{
    assert_string_equal(covers_of(matrix_from(*state, "FF. FF.")), "-0-");
    assert_string_equal(covers_of(matrix_from(*state, "FF .F")), "1-");
    assert_string_equal(covers_of(matrix_from(*state, "FF EF")), "1-");
    assert_string_equal(covers_of(matrix_from(*state, "FE .E")), "--");
    assert_string_equal(covers_of(matrix_from(*state, "FFF. FFFF F.FF .F..")), "--00");
    struct matrix *matrix = matrix_from(*state, "FF FF");
    matrix->tests.items[0].cost_ms = 2;
    assert_string_equal(covers_of(matrix), "1-");
    matrix = matrix_from(*state, "FF F.");
    matrix->tests.items[0].cost_ms = 2;
    assert_string_equal(covers_of(matrix), "--");
}

static void test_notes_qualify_a_row(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FTF.E F.T.. ..F..");
    matrix->tests.items[1].cost_ms = BUDGET_MS + 1;
    assert_string_equal(notes_of(matrix, 0), "redundant");
    assert_string_equal(notes_of(matrix, 1), "timeout-only redundant");
    assert_string_equal(notes_of(matrix, 2), "");
    assert_string_equal(notes_of(matrix, 3), "thin-evidence");
    assert_string_equal(notes_of(matrix, 4), "thin-evidence");
}

static void test_evidence_is_thin_below_twenty_tried_mutants(void **state)
{
    const char *rows = "F-";
    for (int m = 1; m < THIN_EVIDENCE_MUTANTS; m++)
        rows = arena_printf(*state, "%s F.", rows);
    struct matrix *matrix = matrix_from(*state, rows);
    assert_string_equal(notes_of(matrix, 1), "");
    matrix->tests.items[1].traced = true;
    assert_string_equal(notes_of(matrix, 1), "thin-evidence");
    matrix->tests.items[1].traced = false;
    for (enum rejection defect = REJECTION_UNVIABLE; defect <= REJECTION_INVALID; defect++) {
        matrix->mutants.items[0].rejection = defect;
        assert_string_equal(notes_of(matrix, 1), "thin-evidence");
    }
}

static void test_each_key_gives_its_own_order(void **state)
{
    struct matrix *matrix =
        matrix_from(*state, ".F.F.F .F.F.F .F.F.F ...F.F ..F... ..F... ...F.F ....F. F.....");
    matrix->tests.items[3].cost_ms = 10;
    matrix->tests.items[5].cost_ms = BUDGET_MS + 1;
    assert_string_equal(order_of(matrix, RANK_BY_RATE), "120435");
    assert_string_equal(order_of(matrix, RANK_BY_KILLS), "312045");
    assert_string_equal(order_of(matrix, RANK_BY_UNIQUE), "204135");
    assert_int_equal(rank(matrix, RANK_BY_RATE)->ranks[3].added, 2);
}

static void test_by_added_a_test_falls_once_others_have_its_catches(void **state)
{
    struct matrix *matrix = matrix_from(
        *state, "FFF... FFF... FFF... FF.... F..... ...F.. ...F.. ..F... ..F.F. .....F ...F..");
    assert_string_equal(order_of(matrix, RANK_BY_RATE), "021345");
    assert_string_equal(order_of(matrix, RANK_BY_ADDED), "032514");
}

static void test_ties_go_by_id_whatever_the_order_in_the_matrix(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FFFF");
    const char *const ids[] = { "d", "b", "c", "a" };
    for (size_t t = 0; t < COUNT_OF(ids); t++)
        matrix->tests.items[t].id = ids[t];
    assert_string_equal(order_of(matrix, RANK_BY_RATE), "3120");
}

static void test_by_added_no_later_test_would_have_added_more(void **state)
{
    struct rng rng = { 5 };
    for (int round = 0; round < 20; round++) {
        struct matrix *matrix = matrix_at_random(*state, &rng, 30, 120, "F.........");
        const struct ranking *ranking = rank(matrix, RANK_BY_ADDED);
        for (size_t i = 1; i < ranking->order.count; i++)
            assert_true(ranking->ranks[ranking->order.items[i]].added <=
                        ranking->ranks[ranking->order.items[i - 1]].added);
    }
}

static void test_a_test_has_loaded_the_sound_mutants_of_its_files(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F. F. F. F.");
    const uint32_t files[] = { matrix_add_file(matrix, "a"), matrix_add_file(matrix, "b") };
    for (size_t m = 0; m < matrix->mutants.count; m++)
        LIST_PUSH(*state, &matrix->mutants.items[m].edits, (struct edit){ .file = files[m == 3] });
    matrix->mutants.items[0].rejection = REJECTION_UNVIABLE;
    LIST_PUSH(*state, &matrix->tests.items[1].files, files[0]);
    assert_int_equal(rank(matrix, RANK_BY_RATE)->ranks[1].evidence.loaded, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_evidence_counts_each_kind_of_cell),
        ARENA_TEST(test_an_open_row_is_unknown_only_where_it_has_no_result),
        ARENA_TEST(test_a_catch_that_no_killer_shares_saves_a_test),
        ARENA_TEST(test_a_cover_catches_all_and_is_no_dearer),
        ARENA_TEST(test_notes_qualify_a_row),
        ARENA_TEST(test_evidence_is_thin_below_twenty_tried_mutants),
        ARENA_TEST(test_each_key_gives_its_own_order),
        ARENA_TEST(test_by_added_a_test_falls_once_others_have_its_catches),
        ARENA_TEST(test_ties_go_by_id_whatever_the_order_in_the_matrix),
        ARENA_TEST(test_by_added_no_later_test_would_have_added_more),
        ARENA_TEST(test_a_test_has_loaded_the_sound_mutants_of_its_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
