#include "analysis/verdict.h"
#include "support.h"

static const struct run_facts project = { 0 };
static const struct test stable = { .alone.passed = 1, .suite.passed = 4, .cost_ms = 200 };

static void expect(struct judgement judgement, enum verdict verdict, const char *reason)
{
    assert_string_equal(verdict_name(judgement.verdict), verdict_name(verdict));
    assert_string_equal(judgement.reason ? judgement.reason : "", reason);
    assert_true(*verdict_advice(judgement));
}

static void test_cost_equal_to_budget_is_kept(void **state)
{
    (void)state;
    struct evidence kills = { .kills = 1 };
    expect(verdict_for(&stable, kills, &project, 200), VERDICT_KEEP, "");
    expect(verdict_for(&stable, kills, &project, 199), VERDICT_DEFER, "");
}

static void test_clean_runs_decide_before_kills(void **state)
{
    (void)state;
    static const struct {
        struct tally alone, suite;
        enum verdict verdict;
        const char *reason;
    } cases[] = {
        { { 0, 1, 0 }, { 0, 4, 0 }, VERDICT_QUARANTINE, "broken" },
        { { 1, 0, 0 }, { 3, 1, 0 }, VERDICT_QUARANTINE, "flaky" },
        { { 1, 0, 0 }, { 0, 4, 0 }, VERDICT_QUARANTINE, "flaky" },
        { { 1, 1, 0 }, { 4, 0, 0 }, VERDICT_QUARANTINE, "flaky" },
        { { 0, 1, 0 }, { 3, 1, 0 }, VERDICT_QUARANTINE, "flaky" },
        { { 0, 1, 0 }, { 0, 0, 4 }, VERDICT_QUARANTINE, "flaky" },
        { { 0, 1, 0 }, { 4, 0, 0 }, VERDICT_UNMEASURED, "order-dependent" },
        { { 0, 0, 1 }, { 0, 0, 4 }, VERDICT_UNMEASURED, "skipped" },
        { { 0, 0, 1 }, { 0, 0, 1 }, VERDICT_UNMEASURED, "skipped" },
        { { 0, 0, 1 }, { 4, 0, 0 }, VERDICT_KEEP, "" },
        { { 1, 0, 1 }, { 1, 0, 0 }, VERDICT_KEEP, "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test test = { .alone = cases[i].alone, .suite = cases[i].suite };
        expect(verdict_for(&test, (struct evidence){ .kills = 9 }, &project, 1), cases[i].verdict,
               cases[i].reason);
    }
}

static void test_a_freeze_wins_and_takes_the_vote(void **state)
{
    (void)state;
    struct test frozen = stable;
    frozen.frozen = true;
    expect(verdict_for(&frozen, (struct evidence){ .kills = 1 }, &project, 1e3), VERDICT_QUARANTINE,
           "frozen");
    assert_false(test_votes(&frozen));
    assert_true(test_votes(&stable));
}

static void test_no_kill_is_a_tautology_only_on_evidence(void **state)
{
    (void)state;
    uint32_t line = 0;
    struct test traced = stable, idle = stable;
    traced.traced = idle.traced = true;
    traced.lines = (struct ids){ &line, 1, 1 };
    struct evidence none = { 0 }, reached = { .reached = 1 };
    expect(verdict_for(&traced, reached, &project, 1), VERDICT_TAUTOLOGY, "");
    expect(verdict_for(&traced, none, &project, 1), VERDICT_UNMEASURED, "unreached");
    expect(verdict_for(&traced, none, &(struct run_facts){ .bench = true }, 1), VERDICT_TAUTOLOGY,
           "");
    expect(verdict_for(&idle, none, &project, 1), VERDICT_TAUTOLOGY, "no-code");
    expect(verdict_for(&idle, none, &(struct run_facts){ .narrowed = true }, 1), VERDICT_UNMEASURED,
           "unreached");
    expect(verdict_for(&traced, (struct evidence){ .reached = 1, .unknown = 1 }, &project, 1),
           VERDICT_UNMEASURED, "incomplete");
    expect(verdict_for(&traced, (struct evidence){ .reached = 1, .not_covered_by_killers = 1 },
                       &project, 1e3),
           VERDICT_KEEP, "only-catcher");
}

static void test_a_test_that_loads_no_mutated_file_is_not_judged(void **state)
{
    (void)state;
    struct test by_file = stable;
    by_file.files_known = true;
    expect(verdict_for(&by_file, (struct evidence){ 0 }, &project, 1), VERDICT_UNMEASURED,
           "unreached");
    expect(verdict_for(&by_file, (struct evidence){ .loaded = 1 }, &project, 1), VERDICT_TAUTOLOGY,
           "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cost_equal_to_budget_is_kept),
        cmocka_unit_test(test_clean_runs_decide_before_kills),
        cmocka_unit_test(test_a_test_that_loads_no_mutated_file_is_not_judged),
        cmocka_unit_test(test_a_freeze_wins_and_takes_the_vote),
        cmocka_unit_test(test_no_kill_is_a_tautology_only_on_evidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
