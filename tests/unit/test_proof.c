#include <math.h>

#include "analysis/control.h"
#include "support.h"

static uint32_t mask_of(const struct matrix *matrix, size_t m, bool unknown)
{
    uint32_t mask = 0;
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        enum outcome outcome = row_outcome(&matrix->mutants.items[m].row, t);
        if (!matrix->tests.items[t].frozen &&
            (unknown ? outcome == OUTCOME_UNKNOWN : outcome_catches(outcome)))
            mask |= 1U << t;
    }
    return mask;
}

static enum finding plain_finding(uint32_t catchers, uint32_t list)
{
    return catchers & list ? FINDING_KEPT : catchers ? FINDING_LOST : FINDING_GAP;
}

/* Tries every way in which the unknown cells could turn out. */
static enum finding brute_finding(uint32_t catchers, uint32_t unknown, uint32_t list)
{
    for (uint32_t some = unknown; some; some = (some - 1) & unknown)
        if (plain_finding(catchers | some, list) != plain_finding(catchers, list))
            return FINDING_UNKNOWN;
    return plain_finding(catchers, list);
}

static void compare_with_every_list(const struct proof *proof, uint32_t voters, uint32_t list)
{
    size_t mutants = proof->rows.count;
    double lists = 0, as_good = 0, caught[8] = { 0 };
    for (uint32_t other = 0; other <= voters; other++) {
        if (other & ~voters || __builtin_popcount(other) != __builtin_popcount(list & voters))
            continue;
        size_t total = 0;
        for (size_t m = 0; m < mutants; m++) {
            bool catches = mask_of(proof->matrix, m, false) & other;
            caught[m] += catches;
            total += catches;
        }
        lists++;
        as_good += total >= proof->caught;
    }
    for (size_t m = 0; m < mutants; m++) {
        const struct proof_row *row = &proof->rows.items[m];
        uint32_t catchers = mask_of(proof->matrix, m, false);
        assert_int_equal(row->full, __builtin_popcount(catchers));
        assert_int_equal(row->kept, __builtin_popcount(catchers & list));
        assert_int_equal(row->finding,
                         brute_finding(catchers, mask_of(proof->matrix, m, true), list));
        assert_true(fabs(row->random_chance - caught[m] / lists) < 1e-12);
    }
    assert_true(fabs(control_run(proof, 1, false).same_size.p_value - as_good / lists) < 0.025);
}

static void test_proofs_match_brute_force(void **state)
{
    struct rng rng = { 7 };
    for (int round = 0; round < 200; round++) {
        size_t count = 1 + rng_below(&rng, 8);
        struct matrix *matrix =
            matrix_at_random(*state, &rng, count, 1 + rng_below(&rng, 8), "FTEC?S-.........");
        uint32_t voters = 0, list = rng_below(&rng, 1U << count);
        struct ids kept = { 0 };
        for (uint32_t t = 0; t < count; t++) {
            matrix->tests.items[t].frozen = !rng_below(&rng, 6);
            voters |= (uint32_t)!matrix->tests.items[t].frozen << t;
            if (list >> t & 1)
                LIST_PUSH(*state, &kept, t);
        }
        compare_with_every_list(proof_new(*state, matrix, kept), voters, list);
    }
}

/* Only t0 to t5 catch the first six mutants; the rest are spread at random. */
static struct matrix *planted_matrix(struct arena *arena, struct rng *rng)
{
    struct matrix *matrix = matrix_at_random(arena, rng, 40, 30, "F.........");
    for (uint32_t m = 0; m < 6; m++)
        for (uint32_t t = 0; t < 40; t++)
            row_set(arena, &matrix->mutants.items[m].row, t, t == m ? OUTCOME_FAIL : OUTCOME_PASS,
                    true);
    return matrix;
}

static void test_random_lists_seldom_beat_chance(void **state)
{
    struct rng rng = { 3 };
    struct matrix *matrix = planted_matrix(*state, &rng);
    struct ids order = ids_up_to(*state, 40);
    int praised = 0;
    for (int round = 0; round < 200; round++) {
        rng_shuffle(&rng, order);
        struct ids kept = ids_copy(*state, (struct ids){ order.items, 8, 8 });
        ids_sort(&kept);
        praised +=
            control_run(proof_new(*state, matrix, kept), 0, false).claim == CLAIM_BEATS_CHANCE;
    }
    print_message("%d of 200 random lists beat chance\n", praised);
    assert_in_range(praised, 0, 20);
}

static void test_claims_need_narrow_mutants_a_fair_cost_and_a_fresh_corpus(void **state)
{
    struct matrix *matrix =
        matrix_from(*state, "F........... .F.......... ..F......... FFFFFFFFFFFF");
    struct ids planted = ids_up_to(*state, 3);
    matrix->run.timed = true;
    const struct proof *proof = proof_new(*state, matrix, planted);
    assert_int_equal(control_run(proof, 0, false).claim, CLAIM_BEATS_CHANCE);
    assert_int_equal(control_run(proof, 0, true).claim, CLAIM_CHOSEN_HERE);
    proof = proof_new(*state, matrix_from(*state, "FFFF FFF. ...."), planted);
    assert_int_equal(control_run(proof, 0, false).claim, CLAIM_ALL_BROAD);

    /* At the cost of the one dear test, a random list holds all the others. */
    matrix = matrix_from(*state, "FF.................................................. "
                                 "F.F................................................. "
                                 "F..F................................................");
    matrix->run.timed = true;
    matrix->tests.items[0].cost_ms = 1000;
    proof = proof_new(*state, matrix, ids_up_to(*state, 1));
    assert_int_equal(control_run(proof, 0, false).claim, CLAIM_ONLY_BY_SIZE);
}

static void test_a_list_that_any_other_matches_is_like_chance(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F... .F.. ..F. ...F");
    struct control control = control_run(proof_new(*state, matrix, ids_up_to(*state, 1)), 0, false);
    assert_int_equal(control.claim, CLAIM_LIKE_CHANCE);
    assert_true(control.same_size.p_value == 1 && control.same_size.mean == 1);
}

static void test_lists_of_the_same_cost_pay_a_fixture_once(void **state)
{
    /* The list costs 12. Whoever draws t0 or t1 first can afford the other; t2 leaves no room. */
    struct matrix *matrix = matrix_from(*state, "F.. .F.");
    matrix->run.timed = true;
    need_fixture(matrix, 0, "database", 10);
    need_fixture(matrix, 1, "database", 10);
    matrix->tests.items[2].cost_ms = 12;
    struct control control = control_run(proof_new(*state, matrix, ids_up_to(*state, 2)), 0, false);
    assert_float_equal(control.same_cost.p_value, 2.0 / 3, 0.02);
    assert_float_equal(control.same_cost.mean, 4.0 / 3, 0.04);
}

static void test_unviable_mutants_are_left_out_and_invalid_ones_are_errors(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F. F. F.");
    matrix->mutants.items[0].rejection = REJECTION_UNVIABLE;
    matrix->mutants.items[1].rejection = REJECTION_INVALID;
    const struct proof *proof = proof_new(*state, matrix, ids_up_to(*state, 1));
    assert_int_equal(proof->rows.count, 2);
    assert_int_equal(proof->rows.items[0].finding, FINDING_ERROR);
    assert_int_equal(proof->rows.items[1].finding, FINDING_KEPT);
}

static void test_an_unattributed_catch_is_kept_only_with_all_its_suspects(void **state)
{
    struct matrix *matrix = matrix_from(*state, "??.");
    matrix->mutants.items[0].reason = REASON_UNATTRIBUTED;
    const enum finding expected[] = { FINDING_UNKNOWN, FINDING_UNKNOWN, FINDING_KEPT };
    for (size_t kept = 0; kept < COUNT_OF(expected); kept++)
        assert_int_equal(proof_new(*state, matrix, ids_up_to(*state, kept))->rows.items->finding,
                         expected[kept]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_proofs_match_brute_force),
        ARENA_TEST(test_random_lists_seldom_beat_chance),
        ARENA_TEST(test_claims_need_narrow_mutants_a_fair_cost_and_a_fresh_corpus),
        ARENA_TEST(test_a_list_that_any_other_matches_is_like_chance),
        ARENA_TEST(test_lists_of_the_same_cost_pay_a_fixture_once),
        ARENA_TEST(test_unviable_mutants_are_left_out_and_invalid_ones_are_errors),
        ARENA_TEST(test_an_unattributed_catch_is_kept_only_with_all_its_suspects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
