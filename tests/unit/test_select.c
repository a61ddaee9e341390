#include <math.h>

#include "analysis/holdout.h"
#include "analysis/outrank.h"
#include "support.h"

static struct selector *selector_of(struct arena *arena, const struct matrix *matrix)
{
    struct catches *catches = ARENA_NEW(arena, struct catches);
    *catches = catches_index(arena, matrix);
    return selector_new(arena, matrix, catches);
}

static const char *names(struct arena *arena, const struct matrix *matrix, struct ids tests)
{
    struct strings ids = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        LIST_PUSH(arena, &ids, matrix->tests.items[tests.items[i]].id);
    return strings_join(arena, ids, " ");
}

static const char *chosen(const struct matrix *matrix, struct goal goal)
{
    struct arena *arena = matrix->arena;
    return names(arena, matrix, select_tests(arena, selector_of(arena, matrix), &goal, NULL).tests);
}

static struct goal count(double limit)
{
    return (struct goal){ .aim = AIM_COUNT, .limit = limit };
}

static struct goal within(double limit_ms)
{
    return (struct goal){ .aim = AIM_TIME, .limit = limit_ms };
}

static void reach_line(struct matrix *matrix, uint32_t test, uint32_t line)
{
    while (matrix->lines.count <= line)
        LIST_PUSH(matrix->arena, &matrix->lines,
                  (struct line){ .file = 0, .number = (uint32_t)matrix->lines.count });
    LIST_PUSH(matrix->arena, &matrix->tests.items[test].lines, line);
}

static void put_first_mutant_on(struct matrix *matrix, uint32_t line)
{
    LIST_PUSH(matrix->arena, &matrix->mutants.items[0].edits, (struct edit){ .line = line });
    matrix_add_file(matrix, "a.py");
}

static void test_a_rare_catch_is_worth_more_than_a_common_one(void **state)
{
    assert_string_equal(chosen(matrix_from(*state, "FFF. ...F"), count(1)), "t3");
}

static void test_a_line_far_from_any_mutant_is_worth_more(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FF");
    put_first_mutant_on(matrix, 1);
    reach_line(matrix, 0, 1);
    reach_line(matrix, 0, 2);
    reach_line(matrix, 1, 3);
    assert_string_equal(chosen(matrix, count(1)), "t1");
    matrix->mutants.items[0].edits.items->line = 3;
    assert_string_equal(chosen(matrix, count(1)), "t0");
}

static void test_a_second_catch_breaks_a_tie(void **state)
{
    assert_string_equal(chosen(matrix_from(*state, "F.. F.F"), count(2)), "t0 t2");
}

static void test_many_more_catches_outweigh_more_kinds_of_catch(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F... F... F... F... F... F... F... F... F... "
                                                ".F.. .FF. .F.F");
    assert_string_equal(chosen(matrix, count(1)), "t0");
}

static void test_the_few_catches_of_a_partial_matrix_do_not_outweigh_reach(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F. F. F. F. .F");
    for (uint32_t line = 0; line < 10; line++)
        reach_line(matrix, 1, line);
    assert_string_equal(chosen(matrix, count(1)), "t0");
    matrix->run.finished = false;
    assert_string_equal(chosen(matrix, count(1)), "t1");
    struct goal goal = count(1);
    assert_int_equal(holdout_measure(selector_of(*state, matrix), &goal, SPLIT_SITE).folds, 0);
}

static void test_one_dear_test_beats_a_cheap_one_that_blocks_it(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F.. .F. .FF .F. .F.");
    matrix->tests.items[1].cost_ms = 100;
    matrix->tests.items[2].cost_ms = 500;
    assert_string_equal(chosen(matrix, within(100)), "t1");
    assert_string_equal(chosen(matrix, within(99.9)), "t0");
}

static void test_a_shared_fixture_is_paid_once(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F.... .F... ..F.. ...F. ....F");
    for (uint32_t t = 0; t < 3; t++)
        need_fixture(matrix, t, "database", 100);
    matrix->tests.items[3].cost_ms = matrix->tests.items[4].cost_ms = 50;
    assert_string_equal(chosen(matrix, within(103)), "t0 t1 t2");
}

static void test_reach_is_kept_where_the_budget_allows(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FF. FF.");
    reach_line(matrix, 0, 0);
    reach_line(matrix, 1, 0);
    reach_line(matrix, 2, 1);
    assert_string_equal(chosen(matrix, within(2)), "t0 t2");
    assert_string_equal(chosen(matrix, within(1)), "t0");
}

static void test_a_test_that_checks_nothing_is_no_second_opinion(void **state)
{
    struct matrix *matrix = matrix_from(*state, "EF .F");
    matrix->tests.items[0].cost_ms = 0.01;
    assert_string_equal(chosen(matrix, within(50)), "t1");
}

static void test_a_test_that_no_mutant_tried_is_a_second_opinion(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F--");
    put_first_mutant_on(matrix, 1);
    reach_line(matrix, 0, 1);
    reach_line(matrix, 0, 2);
    reach_line(matrix, 1, 1);
    reach_line(matrix, 1, 2);
    reach_line(matrix, 2, 2);
    assert_string_equal(chosen(matrix, within(3)), "t0 t2");
}

static void test_pins_stay_even_past_the_limit(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F.. F.F");
    struct goal goal = count(1);
    goal.pins = (struct ids){ (uint32_t[]){ 1, 2 }, 2, 2 };
    assert_string_equal(chosen(matrix, goal), "t1 t2");
    goal.aim = AIM_LOSSLESS;
    assert_string_equal(chosen(matrix, goal), "t0 t1 t2");
}

static void test_frozen_tests_are_never_chosen(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FF F.");
    matrix->tests.items[0].frozen = true;
    assert_string_equal(chosen(matrix, count(2)), "t1");
}

static void test_the_current_gate_wins_ties_only(void **state)
{
    for (enum aim aim = AIM_TIME; aim <= AIM_LOSSLESS; aim++) {
        struct goal goal = { .aim = aim, .limit = 1 };
        assert_string_equal(chosen(matrix_from(*state, "FF FF"), goal), "t0");
        goal.current = (struct ids){ (uint32_t[]){ 1 }, 1, 1 };
        assert_string_equal(chosen(matrix_from(*state, "FF FF"), goal), "t1");
        assert_string_equal(chosen(matrix_from(*state, "FF F."), goal), "t0");
    }
}

static struct matrix *random_matrix(struct arena *arena, struct rng *rng, size_t tests,
                                    size_t mutants)
{
    struct matrix *matrix = matrix_at_random(arena, rng, tests, mutants, "F...");
    for (uint32_t t = 0; t < tests; t++) {
        matrix->tests.items[t].cost_ms = rng_below(rng, 200) / 7.0;
        for (int f = 0; f < 3; f++)
            if (!rng_below(rng, 4))
                need_fixture(matrix, t, arena_printf(arena, "f%d", f), 15 + 20 * f);
    }
    return matrix;
}

static double cheapest_by_trying_all(const struct selector *selector)
{
    double cheapest = INFINITY;
    uint32_t places[16];
    for (uint32_t set = 0; set < 1U << selector->targets->voters.count; set++) {
        struct ids tests = { places, 0, COUNT_OF(places) };
        for (uint32_t t = 0; set >> t; t++)
            if (set >> t & 1)
                places[tests.count++] = t;
        struct yield yield = selector_yield(selector, tests);
        if (yield.caught == yield.catchable)
            cheapest = fmin(cheapest, prices_total(&selector->time, tests));
    }
    return cheapest;
}

static void test_lossless_finds_the_optimum_and_its_bound_is_below(void **state)
{
    struct rng rng = { 7 };
    for (int round = 0; round < 40; round++) {
        struct selector *selector = selector_of(*state, random_matrix(*state, &rng, 10, 14));
        struct choice choice =
            select_tests(*state, selector, &(struct goal){ .aim = AIM_LOSSLESS }, NULL);
        struct yield yield = selector_yield(selector, choice.tests);
        double optimum = cheapest_by_trying_all(selector);
        assert_int_equal(yield.caught, yield.catchable);
        assert_true(cost_within(prices_total(&selector->time, choice.tests), optimum));
        assert_true(cost_within(choice.lower_bound, optimum));
        assert_true(choice.lower_bound > optimum / 2);

        struct goal goal = within(optimum);
        yield = selector_yield(selector, select_tests(*state, selector, &goal, NULL).tests);
        assert_int_equal(yield.caught, yield.catchable);
        goal.limit *= rng_below(&rng, 100) / 100.0;
        choice = select_tests(*state, selector, &goal, NULL);
        assert_true(cost_within(prices_total(&selector->time, choice.tests), goal.limit));
    }
}

static void test_a_list_gets_no_credit_for_mutants_that_it_saw(void **state)
{
    struct selector *selector =
        selector_of(*state, matrix_from(*state, "F.... .F... ..F.. ...F. ....F"));
    struct holdout holdout =
        holdout_measure(selector, &(struct goal){ .aim = AIM_LOSSLESS }, SPLIT_SITE);
    assert_int_equal(holdout.all.mutants, 5);
    assert_true(holdout.all.caught[METHOD_OURS] == 0);
    assert_true(fabs(holdout.all.random.mean - 0.8) < 0.08);
    assert_true(isnan(holdout.all.caught[METHOD_REACH]));
    struct curve_point *curve = holdout_curve(*state, selector, 11);
    assert_true(curve[9].in_sight == 0.8 && curve[9].held_out == 0 && curve[10].held_out == 1);
}

static void test_a_function_is_held_out_whole(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F. F. F. F. F. F. .F .F .F .F .F .F");
    struct goal goal = { .aim = AIM_LOSSLESS, .current = ids_up_to(*state, 2) };
    assert_int_equal(holdout_measure(selector_of(*state, matrix), &goal, SPLIT_FUNCTION).folds, 0);
    for (size_t m = 0; m < matrix->mutants.count; m++)
        matrix->mutants.items[m].function = m < 6 ? "one" : "other";
    struct selector *selector = selector_of(*state, matrix);
    assert_true(holdout_measure(selector, &goal, SPLIT_SITE).all.caught[METHOD_OURS] == 1);
    assert_true(holdout_measure(selector, &goal, SPLIT_FUNCTION).all.caught[METHOD_OURS] == 0);
}

static void test_a_newcomer_outranks_only_worse_old_tests(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FFF.. F.F.. F...F F.... ..FF. ..F.. ..F..");
    struct comparison comparison =
        outrank_compare(*state, ranking_new(*state, matrix, 2000, RANK_BY_RATE), NULL, 0,
                        (struct ids){ (uint32_t[]){ 0, 4 }, 2, 2 });
    assert_string_equal(strings_join(*state, comparison.outranked, " "), "t1 t3");
    assert_string_equal(strings_join(*state, comparison.replaced, " "), "t1");
    assert_true(ids_equal(comparison.only, (struct ids){ (uint32_t[]){ 3 }, 1, 1 }));
    assert_true(ids_equal(comparison.new_catches, (struct ids){ (uint32_t[]){ 2, 3 }, 2, 2 }));
}

static struct comparison compare_first(struct matrix *matrix)
{
    struct arena *arena = matrix->arena;
    return outrank_compare(arena, ranking_new(arena, matrix, 2000, RANK_BY_RATE), NULL, 0,
                           (struct ids){ (uint32_t[]){ 0 }, 1, 1 });
}

static void test_a_newcomer_neither_outranks_nor_replaces_an_unmeasured_test(void **state)
{
    for (int finished = 0; finished <= 1; finished++) {
        struct matrix *matrix = matrix_from(*state, "FE?F F??. F?..");
        matrix->run.finished = finished;
        struct comparison comparison = compare_first(matrix);
        assert_string_equal(strings_join(*state, comparison.outranked, " "), "t3");
        assert_string_equal(strings_join(*state, comparison.replaced, " "), "t3");
        assert_int_equal(comparison.ranked, 2);
        assert_false(comparison.is_exact);
    }
}

static void test_an_unmeasured_newcomer_has_no_rank(void **state)
{
    assert_false(comparison_has_rank(compare_first(matrix_from(*state, "?F. .FF"))));
}

static void test_a_sample_does_not_show_that_a_test_could_be_replaced(void **state)
{
    struct matrix *matrix = matrix_from(*state, "FF F.");
    assert_int_equal(compare_first(matrix).replaced.count, 1);
    matrix->run.left_out = true;
    assert_int_equal(compare_first(matrix).replaced.count, 0);
}

static void test_rates_among_a_sample_are_not_compared_with_rates_among_all(void **state)
{
    const struct ranking *now =
        ranking_new(*state, matrix_from(*state, "F F F"), 2000, RANK_BY_RATE);
    struct matrix *stored = matrix_from(*state, ".F");
    for (int left_out = 0; left_out <= 1; left_out++) {
        stored->run.left_out = left_out;
        struct comparison comparison =
            outrank_compare(*state, now, ranking_new(*state, stored, 2000, RANK_BY_RATE), 0,
                            (struct ids){ (uint32_t[]){ 0 }, 1, 1 });
        assert_int_equal(comparison.outranked.count, !left_out);
        assert_int_equal(comparison_has_rank(comparison), !left_out);
    }
}

/* Too large to try all lists, but the bound shows how near the optimum the search has come. */
static void test_lossless_comes_near_its_bound_on_a_larger_matrix(void **state)
{
    struct rng rng = { 11 };
    for (int round = 0; round < 6; round++) {
        struct matrix *matrix =
            matrix_at_random(*state, &rng, 120, 100, "F........................");
        for (size_t t = 0; t < matrix->tests.count; t++)
            matrix->tests.items[t].cost_ms = 1 + rng_below(&rng, 700) / 7.0;
        struct selector *selector = selector_of(*state, matrix);
        struct choice choice =
            select_tests(*state, selector, &(struct goal){ .aim = AIM_LOSSLESS }, NULL);
        double cost = prices_total(&selector->time, choice.tests);
        assert_true(cost_within(choice.lower_bound, cost) && cost < 1.03 * choice.lower_bound);
    }
}

static double worth_with(const struct greedy *greedy, struct ids tests, uint32_t test)
{
    struct arena *arena = greedy->targets->matrix->arena;
    struct ids more = ids_copy(arena, tests);
    LIST_PUSH(arena, &more, test);
    return greedy_worth(greedy, more);
}

static void test_each_greedy_step_adds_most_for_its_price(void **state)
{
    struct rng rng = { 13 };
    struct selector *selector = selector_of(*state, random_matrix(*state, &rng, 30, 40));
    struct greedy greedy = select_method(*state, selector, METHOD_OURS, NULL);
    struct test_list all = test_list_new(*state, &selector->time, (struct ids){ 0 });
    struct test_list so_far = test_list_new(*state, &selector->time, (struct ids){ 0 });
    greedy_extend(&greedy, &all, INFINITY);
    for (size_t step = 0; step < 12; step++) {
        double worth = greedy_worth(&greedy, so_far.tests), scores[30] = { 0 }, best = 0;
        for (uint32_t t = 0; t < COUNT_OF(scores); t++) {
            if (!test_list_has(&so_far, t))
                scores[t] =
                    (worth_with(&greedy, so_far.tests, t) - worth) / test_list_price(&so_far, t);
            best = fmax(best, scores[t]);
        }
        assert_true(scores[all.tests.items[step]] >= best * 0.9999);
        test_list_add(&so_far, all.tests.items[step]);
    }
}

static void test_a_test_that_does_not_fit_stops_no_cheaper_one(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F.. F.. F.. F.. .F. .F. .F. .F. ..F");
    matrix->tests.items[0].cost_ms = matrix->tests.items[1].cost_ms = 1.1;
    assert_string_equal(chosen(matrix, within(2.1)), "t0 t2");
}

static void test_the_random_band_holds_its_mean(void **state)
{
    struct rng rng = { 17 };
    struct selector *selector =
        selector_of(*state, matrix_at_random(*state, &rng, 350, 60, "F..................."));
    struct goal goal = count(10);
    struct holdout holdout = holdout_measure(selector, &goal, SPLIT_SITE);
    struct band band = holdout.all.random;
    assert_int_equal(holdout.folds, 5);
    assert_int_equal(holdout_narrow_catchers(selector), 3);
    assert_float_equal(band.mean, 1 - pow(0.95, 10), 0.04);
    assert_true(band.low < band.mean - 0.06 && band.mean + 0.06 < band.high);
    struct curve_point *curve = holdout_curve(*state, selector, 11);
    assert_true(curve[0].random.high == 0 && curve[10].random.low == 1);
    assert_float_equal(curve[2].random.mean, 1 - pow(0.95, 14), 0.04);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_a_rare_catch_is_worth_more_than_a_common_one),
        ARENA_TEST(test_a_line_far_from_any_mutant_is_worth_more),
        ARENA_TEST(test_a_second_catch_breaks_a_tie),
        ARENA_TEST(test_many_more_catches_outweigh_more_kinds_of_catch),
        ARENA_TEST(test_the_few_catches_of_a_partial_matrix_do_not_outweigh_reach),
        ARENA_TEST(test_one_dear_test_beats_a_cheap_one_that_blocks_it),
        ARENA_TEST(test_a_shared_fixture_is_paid_once),
        ARENA_TEST(test_reach_is_kept_where_the_budget_allows),
        ARENA_TEST(test_a_test_that_checks_nothing_is_no_second_opinion),
        ARENA_TEST(test_a_test_that_no_mutant_tried_is_a_second_opinion),
        ARENA_TEST(test_pins_stay_even_past_the_limit),
        ARENA_TEST(test_frozen_tests_are_never_chosen),
        ARENA_TEST(test_the_current_gate_wins_ties_only),
        ARENA_TEST(test_lossless_finds_the_optimum_and_its_bound_is_below),
        ARENA_TEST(test_a_list_gets_no_credit_for_mutants_that_it_saw),
        ARENA_TEST(test_a_function_is_held_out_whole),
        ARENA_TEST(test_a_newcomer_outranks_only_worse_old_tests),
        ARENA_TEST(test_a_newcomer_neither_outranks_nor_replaces_an_unmeasured_test),
        ARENA_TEST(test_an_unmeasured_newcomer_has_no_rank),
        ARENA_TEST(test_rates_among_a_sample_are_not_compared_with_rates_among_all),
        ARENA_TEST(test_a_sample_does_not_show_that_a_test_could_be_replaced),
        ARENA_TEST(test_lossless_comes_near_its_bound_on_a_larger_matrix),
        ARENA_TEST(test_each_greedy_step_adds_most_for_its_price),
        ARENA_TEST(test_a_test_that_does_not_fit_stops_no_cheaper_one),
        ARENA_TEST(test_the_random_band_holds_its_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
