#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/decoder.h"
#include "base/file.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/walk.h"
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

static void test_a_stream_and_a_whole_file_are_decoded_alike(void **state)
{
    static const struct {
        struct bytes saved;
        const char *text;
    } cases[] = {
        { { "caf\xc3\xa9 \x80\x81", 8 }, "café €?" }, /* a stray byte spoils no other */
        { { "\xff\xfe\x3d\xd8\x00\xde!\0", 8 }, "\xf0\x9f\x98\x80!" },
        { { "a\0\x3d\xd8!\0\x00\xde\x3d\xd8", 10 }, "a?!??" }, /* halves of pairs */
        { { "\0a\0", 3 }, "a" },
        { { "", 0 }, "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes saved = cases[i].saved;
        struct decoder decoder = { 0 };
        struct buffer text = { 0 };
        for (size_t at = 0; at <= saved.size; at++)
            buffer_add_text(
                &text,
                decoder_take(&decoder, saved.data + at, at < saved.size, at == saved.size).data);
        decoder_free(&decoder);
        assert_string_equal(buffer_finish(&text, *state), cases[i].text);
        assert_string_equal(text_decode(*state, saved), cases[i].text);
    }
}

static const char *walked(struct arena *arena, struct walk walk)
{
    struct buffer seen = { 0 };
    while (walk_next(&walk)) {
        buffer_printf(&seen, "%s%s ", walk.revisited ? "<" : "", walk.below);
        if (text_equal(walk.name, "skip"))
            walk_skip(&walk);
    }
    return buffer_finish(&seen, arena);
}

static void test_a_walk_is_sorted_and_follows_no_link(void **state)
{
    struct arena *arena = *state;
    char top[] = "/tmp/killrate-walk-XXXXXX";
    assert_non_null(mkdtemp(top));
    struct strings files = text_split(arena, "z.xml|a/b/c.xml|a/.d.xml|skip/e", '|');
    for (size_t i = 0; i < files.count; i++)
        assert_true(
            file_replace(path_join(arena, top, files.items[i]), "", 0, &(struct error){ 0 }));
    const char *link = path_join(arena, top, "link");
    assert_int_equal(symlink("a/b", link), 0);
    assert_string_equal(walked(arena, (struct walk){ .top = top, .revisits = true }),
                        " a a/.d.xml a/b a/b/c.xml <a/b <a link skip <skip z.xml < ");
    assert_string_equal(walked(arena, (struct walk){ .top = link }), " ");
    assert_string_equal(walked(arena, (struct walk){ .top = arena_printf(arena, "%s/", link) }),
                        " c.xml ");
    assert_string_equal(strings_join(arena, pattern_find_files(arena, top, "**/*.xml"), " "),
                        arena_printf(arena, "%s/a/b/c.xml %s/z.xml", top, top));
    folder_remove(link);
    assert_true(file_exists(path_join(arena, top, "a/b/c.xml")));
    folder_remove(top);
    assert_string_equal(walked(arena, (struct walk){ .top = top }), "");
}

static void test_words_are_split_as_a_shell_does(void **state)
{
    const char *script = "a\\ b 'c\\' \"d\\\"\\e\"'' 2>log; next";
    struct words words = shell_next_command(*state, &script);
    assert_int_equal(words.count, 3);
    assert_string_equal(words.items[0].text, "a b");
    assert_string_equal(words.items[1].text, "c\\");
    assert_string_equal(words.items[2].text, "d\"\\e");
    assert_true(!words.items[0].quoted && words.items[1].quoted);
    assert_string_equal(script, "; next");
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
        ARENA_TEST(test_a_stream_and_a_whole_file_are_decoded_alike),
        ARENA_TEST(test_a_walk_is_sorted_and_follows_no_link),
        ARENA_TEST(test_words_are_split_as_a_shell_does),
        ARENA_TEST(test_a_daemon_ends_with_the_process_that_started_it),
        ARENA_TEST(test_endless_output_meets_the_timeout_and_only_its_tail_is_kept),
        ARENA_TEST(test_the_last_change_to_a_variable_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
