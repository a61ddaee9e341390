#include <string.h>

#include "base/shell.h"
#include "runners/jvm/shared_constants.h"
#include "runners/relay/result_tracker.h"
#include "support.h"

/* `tests` are letters; a and b are in the file "one", and the rest in "two". In `messages`, ';'
 * ends a message and ',' a field. */
static const char *outcomes(struct arena *arena, const char *tests, const char *messages,
                            enum outcome end)
{
    struct result_tracker tracker = { .arena = arena };
    for (const char *test = tests; *test; test++)
        tracker_expect(&tracker, arena_copy(arena, test, 1), *test < 'c' ? "one" : "two", 1);
    char *lines = arena_strdup(arena, messages);
    struct bytes rest = { lines, 0 };
    struct message message;
    for (char *at = lines; *at; at++) {
        *at = (char)(*at == ';' ? '\n' : *at == ',' ? '\t' : *at);
        rest.size++;
        if (message_take(arena, &rest, &message))
            tracker_take(&tracker, &message);
    }
    if (!tracker.done)
        tracker_cut_short(&tracker, end, NULL);
    tracker_settle(&tracker);
    struct strings names = { 0 };
    for (size_t i = 0; i < tracker.entries.count; i++)
        LIST_PUSH(arena, &names, outcome_name(tracker.entries.items[i].outcome));
    return strings_join(arena, names, " ");
}

static void test_a_hang_is_blamed_only_where_it_is_certain(void **state)
{
    static const char *const cases[][3] = {
        { "abc", "start,a;pass,a;start,b;", "pass timeout unknown" },
        { "abc", "start,c;pass,c;start,a;pass,a;", "unknown unknown pass" },
        { "ab", "start,a;start,b;", "unknown unknown" },
        { "a", "start,a;pass,a;", "timeout" },
        { "ac", "", "timeout timeout" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(outcomes(*state, cases[i][0], cases[i][1], OUTCOME_TIMEOUT),
                            cases[i][2]);
}

static void test_failures_outside_a_test_are_never_passes(void **state)
{
    static const char *const cases[][3] = {
        { "ac", "pass,a;pass,c;trouble,,one,,TypeError;done;", "unknown pass" },
        { "a", "pass,a;trouble,,one,,TypeError;done;", "error" },
        { "ac", "broken,,one,,Error;pass,c;done;", "load-error pass" },
        { "ac", "load,,helper;broken,,helper,,Error;end;", "load-error load-error" },
        { "ac", "load,,one;start,a;load,,two;pass,c;end;done;", "crash unknown" },
        { "a", "start,a;pass,a;fail,a,,,AssertionError;pass,a;done;", "fail" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(outcomes(*state, cases[i][0], cases[i][1], OUTCOME_CRASH), cases[i][2]);
}

static void test_a_syntax_error_that_code_throws_is_no_build_failure(void **state)
{
    (void)state;
    struct failure failure = { "SyntaxError", "Unexpected token", "at JSON.parse (<anonymous>)" };
    assert_false(failure_is_unbuilt(&failure));
    failure.origin = "at wrapSafe (node:internal/modules/cjs/loader:1:1)";
    assert_true(failure_is_unbuilt(&failure));
}

static void test_a_script_splits_as_the_shell_would(void **state)
{
    const char *script = "A='b c' jest \"x \\\"y\" z\\ w 2>&1 >log|tee && mocha ''";
    static const char *const commands[] = { "A=b c|jest|x \"y|z w", "tee", "mocha|" };
    for (size_t c = 0; c < COUNT_OF(commands); c++) {
        struct words words = shell_next_command(*state, &script);
        struct strings texts = { 0 };
        for (size_t i = 0; i < words.count; i++)
            LIST_PUSH(*state, &texts, words.items[i].text);
        assert_string_equal(strings_join(*state, texts, "|"), commands[c]);
    }
    assert_string_equal(script, "");
}

static bool shares(const char *source)
{
    return java_shares_constants((struct bytes){ source, strlen(source) });
}

static void test_java_constants_that_other_classes_can_copy(void **state)
{
    (void)state;
    assert_true(shares("class A { /** Not private at all. */ static final int N = 1; }"));
    assert_true(shares("interface A { String URL = \"http://a\"; }"));
    assert_false(shares("class A { private static final int N = 1; int n = 2; }"));
    assert_false(shares("class A { static final A ONE = new A(); } // static final N = 1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_a_hang_is_blamed_only_where_it_is_certain),
        ARENA_TEST(test_failures_outside_a_test_are_never_passes),
        cmocka_unit_test(test_a_syntax_error_that_code_throws_is_no_build_failure),
        ARENA_TEST(test_a_script_splits_as_the_shell_would),
        cmocka_unit_test(test_java_constants_that_other_classes_can_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
