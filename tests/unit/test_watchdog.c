/* The watchdog, on real processes, and the merging of outcomes. */
#include "runners/common/watchdog.h"

#include <math.h>
#include <stdlib.h>

#include "support.h"

#define SPIN "echo $$; while :; do :; done"

static bool take_pid(void *context, const char *bytes, size_t size)
{
    struct watchdog *watchdog = context;
    watchdog->pid = watchdog->meters && size ? (pid_t)strtol(bytes, NULL, 10) : 0;
    return true;
}

static struct process_result timed_out(struct arena *arena, const char *script,
                                       struct watchdog watchdog)
{
    struct launch launch = { .on_stdout = take_pid, .context = &watchdog };
    struct process_result result;
    struct error err;
    strings_add(arena, &launch.argv, "/bin/sh", "-c", script, NULL);
    assert_true(watchdog_run(&watchdog, arena, &launch, &result, &err));
    assert_int_equal(result.end, PROCESS_TIMED_OUT);
    return result;
}

static void test_a_runnable_process_is_left_to_its_cpu_limit(void **state)
{
    struct watchdog watchdog = { .limit = { 450, 100 }, .meters = true };
    assert_true(timed_out(*state, SPIN, watchdog).wall_ms >= 450);
}

static void test_the_cpu_limit_holds_before_the_wall_limit(void **state)
{
    struct watchdog watchdog = { .limit = { 20, 60e3 }, .meters = true };
    assert_true(timed_out(*state, SPIN, watchdog).wall_ms < 60e3);
}

static void test_a_process_that_sleeps_gets_no_allowance(void **state)
{
    struct watchdog watchdog = { .limit = { 60e3, 500 }, .meters = true };
    double wall_ms = timed_out(*state, "echo $$; exec sleep 60", watchdog).wall_ms;
    assert_true(wall_ms >= 500 && wall_ms < 1500);
}

static void test_with_only_the_clock_a_hang_ends_long_before_twenty_limits(void **state)
{
    struct watchdog watchdog = { .limit = { INFINITY, 200 } };
    double wall_ms = timed_out(*state, SPIN, watchdog).wall_ms;
    assert_true(wall_ms >= 200 && wall_ms < 3000);
}

static void test_a_red_result_stands_and_a_pass_outweighs_a_skip(void **state)
{
    (void)state;
    static const enum outcome rising[] = { OUTCOME_UNKNOWN, OUTCOME_SKIP, OUTCOME_PASS,
                                           OUTCOME_FAIL };
    for (size_t a = 0; a < COUNT_OF(rising); a++)
        for (size_t b = 0; b < COUNT_OF(rising); b++)
            assert_int_equal(outcome_merge(rising[a], rising[b]), rising[a > b ? a : b]);
    assert_int_equal(outcome_merge(OUTCOME_CRASH, OUTCOME_FAIL), OUTCOME_CRASH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_a_runnable_process_is_left_to_its_cpu_limit),
        ARENA_TEST(test_the_cpu_limit_holds_before_the_wall_limit),
        ARENA_TEST(test_a_process_that_sleeps_gets_no_allowance),
        ARENA_TEST(test_with_only_the_clock_a_hang_ends_long_before_twenty_limits),
        cmocka_unit_test(test_a_red_result_stands_and_a_pass_outweighs_a_skip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
