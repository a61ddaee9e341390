#include <string.h>

#include "support.h"
#include "syntax/switchboard.h"

enum { FIRST_COUNTER = 100 };

static struct switchboard *board_of(struct arena *arena, const char *path, const char *source)
{
    return switchboard_open(arena, language_of(path, NULL),
                            (struct bytes){ source, strlen(source) });
}

static void add(struct switchboard *board, uint32_t number, const char *from, const char *to)
{
    uint32_t start = (uint32_t)(strstr(board->source.data, from) - board->source.data);
    switchboard_add(board, number,
                    (struct edit){ .start = start,
                                   .end = start + (uint32_t)strlen(from),
                                   .text = { to, strlen(to) } });
}

/* What the mutant copies; NULL if it cannot be switched. */
static const char *copied(struct arena *arena, const char *path, const char *source)
{
    struct switchboard *board = board_of(arena, path, source);
    add(board, 0, "+", "-");
    const struct switched_mutant *mutant = board->mutants.items;
    char *text =
        mutant ? arena_copy(arena, source + mutant->start, mutant->end - mutant->start) : NULL;
    switchboard_close(board);
    return text ? text_trim(text) : NULL;
}

static void test_a_copy_is_the_least_that_keeps_the_meaning(void **state)
{
    static const char *const cases[][3] = {
        { "a.c", "int f(int a) { if (a + 1) g(); }", "(a + 1)" },
        { "a.c", "int f(int a) { g(); return a + 1; }", "return a + 1;" },
        { "a.c", "int f(int a) { int b = a + 1; }", "a + 1" },
        { "a.c", "int f(void) { static int b = 1 + 1; g(); }", "static int b = 1 + 1; g();" },
        { "a.c", "int f(int a) { p = &(struct s){ a + 1 }; g(); }",
          "p = &(struct s){ a + 1 }; g();" },
        { "a.c", "int f(int a) { LOCK(a + 1); g(); }", "LOCK(a + 1); g();" },
        { "a.c", "int f(int a) { int b[] = { a + 1 }; end: g(); }", NULL },
        { "a.c", "int b = 1 + 1;", NULL },
        { "a.cc", "int f(int a) { auto b = a + 1; g(); }", "auto b = a + 1; g();" },
        { "a.cc", "int f(int a) { if (int b = a + 1) g(b); }", "if (int b = a + 1) g(b);" },
        { "a.cc", "constexpr int f(int a) { return a + 1; }", NULL },
        { "a.go", "package a\nfunc f(a int) { for a + 1 > 0 { g() } }", "a + 1 > 0" },
        { "a.go", "package a\nfunc f(a int) { b := a + 1; g(b) }", "b := a + 1; g(b)" },
        { "a.go", "package a\nfunc f(a int) { f := a + 1; g(f) }", "f := a + 1; g(f)" },
        { "a.go", "package a\nfunc f(a int) (e error) { b, e := g(a + 1); return }", NULL },
        { "a.go", "package a\nfunc f(a int) { b := a + 1 > 0 || c; g(b) }", "a + 1 > 0 || c" },
        { "a.go", "package a\nfunc f(a int) { b, c := +1, h(); g(b) }", "+1" },
        { "a.go", "package a\nfunc f(a int) { b = +1; g(b) }", "b = +1" },
        { "a.rs", "fn f(a: u8) { #![allow(x)] let ref b = c[a + 1]; }", "let ref b = c[a + 1];" },
        { "a.rs", "fn f(a: u8) -> u8 { g(); a + 1 }", "a + 1" },
        { "a.rs", "fn f() { new().arg(\"+\").arg(\"b\"); }", "\"+\"" },
        { "a.rs", "fn f() -> S { S { a: '+', b: 2 } }", "'+'" },
        { "a.rs", "fn f() { g(&[Some(\"+\")]); }", "g(&[Some(\"+\")]);" },
        { "a.rs", "fn f() { g(b\"+\"); }", "g(b\"+\");" },
        { "a.rs", "fn f(a: u8) { let b = g(a + 1); }", "g(a + 1)" },
        { "a.rs", "fn f(a: u8) { let ref b = c[a + 1]; }", "let ref b = c[a + 1];" },
        { "A.java", "class A { void f(int a) { g(a + 1); h(); } }", "g(a + 1);" },
        { "A.java", "class A { void f(int a) { while (a + 1 > 0) g(); } }", "(a + 1 > 0)" },
        { "A.java", "class A { void f(int a) { for (;; a = a + 1) g(); } }", "a = a + 1" },
        { "A.java", "class A { void f() { byte b = 1 + 1; g(); } }", "byte b = 1 + 1; g();" },
        { "A.java", "class A { void f() { if (!(g(1 + 1) instanceof B b)) return; b.h(); } }",
          "if (!(g(1 + 1) instanceof B b)) return; b.h();" },
        { "A.java", "class A { int f() { return switch (a) { default -> a + 1; }; } }",
          "return switch (a) { default -> a + 1; };" },
        { "A.java", "class A { A(int a) { this(a + 1, 0); } }", "a + 1" },
        { "A.java", "class A { static final int B = g() + 1; }", "g() + 1" },
        { "A.java", "class A { static final int B = C + 1; }", NULL },
        { "A.java", "interface A { String B = C + 1; }", NULL },
        { "a.rs", "const fn f(a: u8) -> u8 { a + 1 }", "a + 1" },
        { "a.js", "const b = 1 + 1;", "1 + 1" },
        { "a.js", "function f(a) { return a * 2 + 1; }", "a * 2 + 1" },
        { "a.js", "function f(a) { g()\n a + 1 }", "a + 1" },
        { "a.js", "function f(a) { g()\n a + 1 ? g() : h() }", "a + 1 ? g() : h()" },
        { "a.ts", "enum E { A = 1 + 1 }", NULL },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = copied(*state, cases[i][0], cases[i][1]);
        if (!text_equal(text, cases[i][2]))
            fail_msg("%s: copies '%s'", cases[i][1], text ? text : "nothing");
    }
}

static void test_the_turns_of_a_loop_count_unless_the_compiler_runs_it(void **state)
{
    static const char *const cases[][3] = {
        { "a.rs", "fn f() { g(|| loop {h()}) }", "loop { killrate_switch::at(100);h()}" },
        { "a.rs", "fn f() { fn g() { while let A = h() {} } }", "{ killrate_switch::at(101);} }" },
        { "a.rs", "fn f() { const A: () = { while false {} }; }", "while false {}" },
        { "a.rs", "const A: () = { loop {} };", "loop {}" },
        { "a.go", "package a\nfunc f() { for {g()} }", "for { killrate_.Switch_at(101);g()}" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct switchboard *board = board_of(*state, cases[i][0], cases[i][1]);
        switchboard_number_from(board, FIRST_COUNTER);
        const char *text = switchboard_render(*state, board, "").data;
        switchboard_close(board);
        if (!strstr(text, cases[i][2]))
            fail_msg("%s: is written as '%s'", cases[i][1], text);
    }
}

/* Renders the board, and blames the line with that text. */
static bool blame(struct arena *arena, struct switchboard *board, const char *text)
{
    struct strings lines = text_split(arena, switchboard_render(arena, board, "").data, '\n');
    assert_int_equal(lines.count, board->lines.count);
    for (uint32_t i = 0; i < lines.count; i++)
        if (strstr(lines.items[i], text))
            switchboard_blame(board, i + 1, "no good", false);
    return switchboard_settle(board);
}

static void test_an_error_in_a_copy_drops_only_that_mutant(void **state)
{
    struct switchboard *board = board_of(*state, "a.c", "int f(int a)\r\n{\r\n return a + 1;\r\n}");
    add(board, 0, "+", "-");
    add(board, 1, "+", "*");
    add(board, 2, "+", "/");
    assert_true(blame(*state, board, "a * 1"));
    assert_string_equal(board->mutants.items[1].problem, "no good");
    const char *text = switchboard_render(*state, board, "").data;
    assert_true(strstr(text, "a - 1") && strstr(text, "a / 1") && !strstr(text, "a * 1"));
    assert_false(blame(*state, board, "a * 1"));
    switchboard_close(board);
}

static void test_an_error_beside_the_copies_widens_them_and_condemns_none(void **state)
{
    const char *source = "int f(int a) {\n g(a + 1);\n other();\n}\nint h(int a) { return a * 2; }";
    struct switchboard *board = board_of(*state, "a.c", source);
    add(board, 0, "+", "-");
    add(board, 1, "*", "/");
    assert_true(blame(*state, board, "other()"));
    assert_int_equal(board->mutants.items[0].width, WIDTH_BODY);
    assert_true(blame(*state, board, "other()")); /* now in the copy too */
    assert_int_equal(board->mutants.items[0].width, WIDTH_NONE);
    assert_null(board->mutants.items[0].problem);
    assert_int_equal(board->mutants.items[1].width, WIDTH_NARROW);
    switchboard_close(board);
}

static void test_rust_condemns_a_mutant_only_in_a_copy_of_the_body(void **state)
{
    struct switchboard *board = board_of(*state, "a.rs", "fn f(a: u8) {\n let b = a + 1;\n}");
    add(board, 0, "+", "-");
    assert_true(blame(*state, board, "a - 1"));
    assert_null(board->mutants.items->problem);
    assert_true(blame(*state, board, "a - 1"));
    assert_non_null(board->mutants.items->problem);
    switchboard_close(board);
}

static void test_a_comment_at_the_end_of_a_copy_hides_nothing(void **state)
{
    const char *source = "function f(a) {\n for (;;) {\n break // out\n }\n}";
    struct switchboard *board = board_of(*state, "a.ts", source);
    add(board, 0, "break", "continue");
    assert_int_equal(board->mutants.count, 1);
    struct switchboard *switched =
        board_of(*state, "a.ts", switchboard_render(*state, board, "").data);
    assert_false(ts_node_has_error(ts_tree_root_node(switched->tree)));
    switchboard_close(switched);
    switchboard_close(board);
}

static void test_the_copies_of_a_long_table_are_bounded(void **state)
{
    static const size_t sizes[] = { MOST_COPY_BYTES / 2, MOST_COPY_BYTES };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *source =
            arena_printf(*state, "package a\nfunc f() { g(1, \"%*s\") }", (int)sizes[i], "");
        struct switchboard *board = board_of(*state, "a.go", source);
        for (uint32_t number = 0; number < FIRST_COUNTER; number++)
            add(board, number, "1", "2");
        size_t size = switchboard_render(*state, board, "switch").size, kept = 0;
        for (size_t m = 0; m < board->mutants.count; m++)
            kept += board->mutants.items[m].width != WIDTH_NONE;
        assert_int_equal(kept, i ? 0 : MOST_BYTES_OF_COPIES / sizes[i]);
        assert_in_range(size, (kept + 1) * sizes[i], (kept + 2) * sizes[i]);
        switchboard_close(board);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_a_copy_is_the_least_that_keeps_the_meaning),
        ARENA_TEST(test_the_turns_of_a_loop_count_unless_the_compiler_runs_it),
        ARENA_TEST(test_the_copies_of_a_long_table_are_bounded),
        ARENA_TEST(test_an_error_in_a_copy_drops_only_that_mutant),
        ARENA_TEST(test_an_error_beside_the_copies_widens_them_and_condemns_none),
        ARENA_TEST(test_a_comment_at_the_end_of_a_copy_hides_nothing),
        ARENA_TEST(test_rust_condemns_a_mutant_only_in_a_copy_of_the_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
