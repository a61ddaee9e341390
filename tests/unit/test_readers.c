#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/rng.h"
#include "formats/go_json.h"
#include "formats/junit.h"
#include "formats/keep_list.h"
#include "formats/number.h"
#include "formats/tap.h"
#include "formats/xml.h"
#include "support.h"

struct census {
    size_t counts[5]; /* total, passed, failed, errored, skipped */
    bool go;
};

/* Counts as the samples' expected.tsv does. */
static void count_case(void *context, const struct test_case *test)
{
    struct census *census = context;
    if (test->depth && !census->go)
        return;
    bool errored = census->go ? test->unfinished : test->outcome == OUTCOME_ERROR;
    census->counts[0]++;
    census->counts[errored                         ? 3
                   : test->outcome == OUTCOME_PASS ? 1
                   : test->outcome == OUTCOME_SKIP ? 4
                                                   : 2]++;
}

static void check_sample(struct arena *arena, const char *folder, struct strings row)
{
    const char *name = row.items[0], *format = row.items[1];
    struct census census = { .go = text_equal(format, "gotest") };
    bool tap = text_equal(format, "tap");
    struct error err = { 0 };
    bool whole = results_read_file(
        (census.go ? go_json_open
         : tap     ? tap_open
                   : junit_open)(name, (struct results_sink){ count_case, NULL, &census }),
        path_join(arena, folder, name), &err);
    if (text_equal(row.items[2], "malformed")) {
        const char *line = strstr(row.items[9], "line ") + strlen("line ");
        if (strstr(name, "two-roots"))
            assert_true(whole);
        else
            assert_non_null(
                strstr(err.message, arena_printf(arena, "%s:%u: ", name, number_or_zero(line))));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(census.counts); i++)
        if (census.counts[i] != number_or_zero(row.items[3 + i]))
            fail_msg("%s: count %zu is %zu, not %s", name, i, census.counts[i], row.items[3 + i]);
    bool short_tap = strstr(row.items[9], "bail_out") || strstr(row.items[9], "no plan") ||
                     strstr(row.items[9], "incorrect number");
    if (whole == short_tap)
        fail_msg("%s: %s", name, whole ? "taken as whole" : err.message);
}

static void test_public_samples_are_read_as_expected(void **state)
{
    const char *data = getenv("KILLRATE_DATA");
    const char *folder = path_join(*state, data ? data : "../../../../shared", "samples");
    struct error err;
    char *table;
    if (!file_read_text(*state, path_join(*state, folder, "expected.tsv"), &table, &err))
        skip();
    while (table) {
        struct strings row = text_split(*state, strsep(&table, "\n"), '\t');
        if (row.count == 10 && text_in_list("junit|tap|gotest", '|', row.items[1]))
            check_sample(*state, folder, row);
    }
}

static void describe_case(void *context, const struct test_case *test)
{
    for (size_t i = 0; i < test->parents.count; i++)
        buffer_printf(context, "%s>", test->parents.items[i]);
    buffer_printf(context, "%s=%s%s ", test->name, outcome_name(test->outcome),
                  test->subtest_failed ? "!" : "");
}

/* Feeds the report byte by byte. */
static const char *describe(struct arena *arena,
                            struct results *(*open)(const char *, struct results_sink),
                            const char *text)
{
    struct buffer out = { 0 };
    struct error err;
    struct results *reader = open("r", (struct results_sink){ describe_case, NULL, &out });
    while (*text && results_feed(reader, text, 1))
        text++;
    if (!results_close(reader, &err))
        buffer_add_text(&out, err.message);
    return text_trim(buffer_finish(&out, arena));
}

static void test_junit_as_tools_bend_it(void **state)
{
    assert_string_equal(
        describe(*state, junit_open,
                 "\xef\xbb\xbf<testcase name='a\x1b&#27;\xe9'/>\n<?xml version='1.0'?>"
                 "<testsuite name='s'><testcase name='b'><error/></testcase></testsuite>"),
        "a??????\xc3\xa9=pass s>b=error");
    assert_string_equal(describe(*state, junit_open, "<!DOCTYPE a [<!ENTITY b 'c'>]><a/>"),
                        "r:1: a DOCTYPE that declares entities is not read");
    struct buffer deep = { 0 };
    for (int i = 0; i < 300; i++)
        buffer_add_text(&deep, "<testsuite>");
    assert_string_equal(describe(*state, junit_open, buffer_finish(&deep, *state)),
                        "r:1: elements nest more than 256 levels deep");
}

static void test_a_tag_just_over_the_limit_is_refused_for_that(void **state)
{
    static const char start[] = "<testsuite><testcase name='a' note='", end[] = "'/></testsuite>";
    const size_t around = strlen("<testcase name='a' note=''/>");
    const size_t sizes[] = { XML_TAG_LIMIT_BYTES / 3, XML_TAG_LIMIT_BYTES + 1 };
    char *note = memset(arena_alloc(*state, XML_TAG_LIMIT_BYTES, 1), 'x', XML_TAG_LIMIT_BYTES);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct census census = { 0 };
        struct error err = { 0 };
        struct results *reader =
            junit_open("r", (struct results_sink){ count_case, NULL, &census });
        results_feed(reader, start, strlen(start));
        results_feed(reader, note, sizes[i] - around);
        results_feed(reader, end, strlen(end));
        assert_int_equal(results_close(reader, &err), !i);
        assert_int_equal(census.counts[0], !i);
        assert_string_equal(err.message, i ? "r:1: a tag is longer than 16 MiB" : "");
    }
}

static void test_a_report_may_be_longer_than_a_tag(void **state)
{
    static const char tag[] = "<testcase name='a' note='%*s'/>";
    const char *record = arena_printf(*state, tag, 100000, "");
    const size_t count = XML_TAG_LIMIT_BYTES / 100000 + 10;
    struct census census = { 0 };
    struct results *reader = junit_open("r", (struct results_sink){ count_case, NULL, &census });
    results_feed(reader, "<testsuite>", strlen("<testsuite>"));
    for (size_t i = 0; i < count; i++)
        results_feed(reader, record, strlen(record));
    results_feed(reader, "</testsuite>", strlen("</testsuite>"));
    assert_true(results_close(reader, &(struct error){ 0 }));
    assert_int_equal(census.counts[0], count);
}

static void test_tap_subtests_and_streams_cut_short(void **state)
{
    assert_string_equal(describe(*state, tap_open, "1..1\r\nok 1 - a {\r\n    not ok - b\r\n}\r\n"),
                        "a>b=fail a=pass!");
    assert_string_equal(
        describe(*state, tap_open, "1..2\nok 1 - x \\# y # TODO\n# Subtest: a\n    ok 1 - b"),
        "x # y=skip a>b=pass a=crash r:4: the TAP ends inside a subtest");
}

static void test_any_id_survives_a_keep_list(void **state)
{
    static const char alphabet[] = "a #\"\\\n\r\t\xc2\xa0\xff/u0";
    struct rng rng = { 5 };
    for (int round = 0; round < 5000; round++) {
        char id[8] = { 0 };
        for (size_t i = rng_below(&rng, sizeof id); i--;)
            id[i] = alphabet[rng_below(&rng, sizeof alphabet - 1)];
        struct buffer text = { 0 };
        keep_list_add(&text, id);
        struct keep_list list = keep_list_parse(
            *state, "list", text_decode(*state, (struct bytes){ text.bytes, text.size }));
        buffer_free(&text);
        assert_int_equal(list.entries.count, 1);
        assert_string_equal(list.entries.items->id, id);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_public_samples_are_read_as_expected),
        ARENA_TEST(test_junit_as_tools_bend_it),
        ARENA_TEST(test_a_tag_just_over_the_limit_is_refused_for_that),
        ARENA_TEST(test_a_report_may_be_longer_than_a_tag),
        ARENA_TEST(test_tap_subtests_and_streams_cut_short),
        ARENA_TEST(test_any_id_survives_a_keep_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
