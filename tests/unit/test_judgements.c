/* Edges of verdicts and targets that the other unit tests let mutants pass. */
#include "analysis/targets.h"
#include "analysis/verdict.h"
#include "support.h"

static void test_each_reason_has_advice_of_its_own(void **state)
{
    static const struct judgement all[] = {
        { VERDICT_KEEP, NULL },
        { VERDICT_KEEP, "only-catcher" },
        { VERDICT_DEFER, NULL },
        { VERDICT_TAUTOLOGY, NULL },
        { VERDICT_TAUTOLOGY, "no-code" },
        { VERDICT_UNMEASURED, "order-dependent" },
        { VERDICT_UNMEASURED, "skipped" },
        { VERDICT_UNMEASURED, "incomplete" },
        { VERDICT_UNMEASURED, "unreached" },
        { VERDICT_QUARANTINE, "frozen" },
        { VERDICT_QUARANTINE, "broken" },
        { VERDICT_QUARANTINE, "flaky" },
    };
    struct strings advice = { 0 };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        LIST_PUSH(*state, &advice, verdict_advice(all[i]));
    strings_sort(&advice);
    assert_int_equal(advice.count, COUNT_OF(all));
    assert_false(strings_contain(advice, ""));
    assert_string_equal(verdict_advice((struct judgement){ VERDICT_DEFER, "flaky" }), "");
}

static void test_one_shard_of_two_condemns_no_test(void **state)
{
    struct matrix *matrix = matrix_from(*state, ".");
    const enum verdict expected[] = { VERDICT_TAUTOLOGY, VERDICT_TAUTOLOGY, VERDICT_UNMEASURED };
    for (uint32_t shards = 0; shards < COUNT_OF(expected); shards++) {
        matrix->run.shards = shards;
        struct evidence evidence = { .reached = 1 };
        assert_int_equal(verdict_for(matrix->tests.items, evidence, &matrix->run, 1).verdict,
                         expected[shards]);
    }
}

static void test_a_target_counts_the_chosen_tests_that_cover_it(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FF. F.F ..F FF. ...");
    struct catches catches = catches_index(*state, matrix);
    const struct targets *targets = targets_new(*state, matrix, &catches);
    const uint32_t *times = targets_covered(*state, targets, ids_up_to(*state, 2));
    const uint32_t expected[] = { 2, 1, 0, 2 };
    for (size_t m = 0; m < COUNT_OF(expected); m++)
        assert_int_equal(times[targets->of_mutant[m]], expected[m]);
    assert_int_equal(targets->size[targets->of_mutant[0]], 2);
    assert_int_equal(targets->of_mutant[4], NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_each_reason_has_advice_of_its_own),
        ARENA_TEST(test_one_shard_of_two_condemns_no_test),
        ARENA_TEST(test_a_target_counts_the_chosen_tests_that_cover_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
