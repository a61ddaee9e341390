#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "support.h"

static void test_patterns_match_names_anywhere_and_paths_from_the_start(void **state)
{
    (void)state;
    static const struct {
        const char *patterns, *path;
        bool matches;
    } cases[] = {
        { "tests", "src/tests/a.py", true },
        { "tests", "src/contests/a.py", false },
        { "/docs", "docs/a.py", true },
        { "/docs", "src/docs/a.py", false },
        { "x|test_*.py", "a/test_b.py", true },
        { "test_*.py", "test_a/b.py", false },
        { "src/**/gen.py", "src/a/b/gen.py", true },
        { "**/gen/", "gen/a.py", true },
        { "./src/a.py", "src/a.py", true },
        { "", "a.py", false },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(path_matches(cases[i].patterns, cases[i].path), cases[i].matches);
}

static void test_text_is_decoded_as_people_save_it(void **state)
{
    static const struct bytes saved[] = { { "\xc3\xa9\n", 3 },
                                          { "\xef\xbb\xbf\xc3\xa9\r\n", 7 },
                                          { "\xe9\r", 2 },
                                          { "\xff\xfe\xe9\0\r\0\n\0", 8 },
                                          { "\xfe\xff\0\xe9\0\n", 6 } };
    for (size_t i = 0; i < COUNT_OF(saved); i++)
        assert_string_equal(text_decode(*state, saved[i]), "\xc3\xa9\n");
}

static struct process_result shell(struct arena *arena, const char *script, struct launch launch)
{
    struct process_result result;
    struct error err;
    strings_add(arena, &launch.argv, "sh", "-c", script, NULL);
    assert_true(process_run(arena, &launch, &result, &err));
    return result;
}

static void test_a_daemon_ends_with_the_process_that_started_it(void **state)
{
    struct process_result result = shell(*state, "setsid sleep 1000 & echo $!; exit 3",
                                         (struct launch){ .keep_stdout = true });
    assert_int_equal(result.end, PROCESS_EXITED);
    assert_int_equal(result.code, 3);
    assert_int_equal(kill((pid_t)strtol(result.out.data, NULL, 10), 0), -1);
}

static void test_endless_output_meets_the_timeout_and_only_its_tail_is_kept(void **state)
{
    struct process_result result = shell(*state, "yes", (struct launch){ .timeout_ms = 200 });
    assert_int_equal(result.end, PROCESS_TIMED_OUT);
    assert_true(strlen(result.output) < 100000);
}

static void test_the_last_change_to_a_variable_wins(void **state)
{
    struct launch launch = { .keep_stdout = true };
    strings_add(*state, &launch.env, "A=1", "AB=2", "A=3", "HOME", NULL);
    assert_string_equal(shell(*state, "echo $A $AB ${HOME-none}", launch).out.data, "3 2 none\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_patterns_match_names_anywhere_and_paths_from_the_start),
        ARENA_TEST(test_text_is_decoded_as_people_save_it),
        ARENA_TEST(test_a_daemon_ends_with_the_process_that_started_it),
        ARENA_TEST(test_endless_output_meets_the_timeout_and_only_its_tail_is_kept),
        ARENA_TEST(test_the_last_change_to_a_variable_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
