#include <string.h>

#include "policy/attic.h"
#include "policy/date.h"
#include "support.h"

static void test_dates_are_read_as_people_write_them(void **state)
{
    static const char *const forms[] = {
        "2026-02-01",       "2026-2-1",      "2026/02/01",  "2026.2.1",
        "01.02.2026",       "1. 2. 2026",    "20260201",    "2026-02-01T23:59:00Z",
        "2026-02-01 09:00", "1 Feb 2026",    "01-FEB-2026", "February 1st, 2026",
        "1Feb2026",         "Febr. 1, 2026", "2026 Feb 1",  "20260201T09:00",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        long day;
        assert_true(date_parse(forms[i], &day, &(struct error){ 0 }));
        assert_string_equal(date_text(*state, day), "2026-02-01");
    }
}

static void test_slashes_are_read_only_where_one_order_is_possible(void **state)
{
    struct error err;
    long day = 0, other = 0;
    assert_true(date_parse("31/01/2026", &day, &err) && date_parse("01/31/2026", &other, &err));
    assert_string_equal(date_text(*state, day), "2026-01-31");
    assert_int_equal(day, other);
    assert_true(date_parse("03/03/2026", &day, &err));
    assert_false(date_parse("01/02/2026", &day, &err));
    assert_non_null(strstr(err.message, "ambiguous"));
    assert_false(date_parse("01-02-2026", &day, &err));
}

static void test_what_is_no_day_is_refused(void **state)
{
    static const char *const forms[] = {
        "",
        "never",
        "2026",
        "2026-02",
        "2026-02-30",
        "2026-13-01",
        "26-02-01",
        "01.31.2026",
        "2025-02-29",
        "2026-02-01 or so",
        "2026-02-01-03",
        "Feb Mar 2026",
        "30 days",
        "1 2 26",
        "1 2 20260",
        "1969-12-31",
        "1 Fe 2026",
        "99999999999-1-1",
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_false(date_parse(forms[i], &(long){ 0 }, &(struct error){ 0 }));
}

static struct attic_move moved(struct arena *arena, const char *source, const char *property)
{
    struct attic_move move;
    assert_true(attic_move(arena, (struct bytes){ source, strlen(source) }, property, &move,
                           &(struct error){ 0 }));
    return move;
}

static void test_a_property_takes_along_what_it_needs_and_no_more(void **state)
{
#define HEAD                                                                                       \
    "\"\"\"Doc.\"\"\"\nfrom __future__ import annotations\nimport json\nimport os.path\n"          \
    "from a import json2, b as mark\nfrom time import sleep\nSIZES = [1]\nSIZES.append(2)\n\n\n"   \
    "def load(tree):\n    return os.path.join(tree, SIZES)\n\n\n"
#define WEAK "# Weak.\n@mark(\n    json=1)\ndef p_weak(tree):\n    assert load(tree).sleep  # hm\n"
#define GOOD "def p_good(tree):\n    assert json\n"
    struct attic_move move = moved(*state, HEAD WEAK "\n\n" GOOD, "p_weak");
    assert_string_equal(move.rest.data, HEAD GOOD);
    assert_string_equal(move.module.data,
                        "from __future__ import annotations\nimport os.path\n"
                        "from a import json2, b as mark\nSIZES = [1]\nSIZES.append(2)\n\n\n"
                        "def load(tree):\n    return os.path.join(tree, SIZES)\n\n\n" WEAK);
    assert_string_equal(moved(*state, HEAD GOOD "\n\n" WEAK, "p_weak").rest.data, HEAD GOOD);
}

static void test_line_ends_and_the_encoding_move_too(void **state)
{
    struct attic_move move = moved(
        *state, "# coding: latin-1\r\ndef p_a(t):\r\n    '\xe9'\r\n\r\ndef p_b(t): pass", "p_a");
    assert_string_equal(move.rest.data, "# coding: latin-1\r\ndef p_b(t): pass");
    assert_string_equal(move.module.data,
                        "# coding: latin-1\r\n\r\n\r\ndef p_a(t):\r\n    '\xe9'\r\n");
}

static void test_a_property_that_others_use_stays(void **state)
{
    const char *source = "def p_a(t): pass\ndef p_b(t): p_a(t)\np_c = make()\n";
    assert_int_equal(moved(*state, source, "p_a").result, ATTIC_BOUND);
    assert_int_equal(moved(*state, source, "p_b").result, ATTIC_MOVED);
    assert_int_equal(moved(*state, source, "p_c").result, ATTIC_BOUND);
    assert_int_equal(moved(*state, source, "p_d").result, ATTIC_ABSENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_dates_are_read_as_people_write_them),
        ARENA_TEST(test_slashes_are_read_only_where_one_order_is_possible),
        ARENA_TEST(test_what_is_no_day_is_refused),
        ARENA_TEST(test_a_property_takes_along_what_it_needs_and_no_more),
        ARENA_TEST(test_line_ends_and_the_encoding_move_too),
        ARENA_TEST(test_a_property_that_others_use_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
