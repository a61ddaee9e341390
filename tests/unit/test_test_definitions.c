#include <string.h>

#include "support.h"
#include "syntax/test_definitions.h"

struct expected {
    const char *id;
    uint32_t line; /* where the definition that best fits it begins; 0 if none fits */
};

static void check(struct arena *arena, const char *path, const char *source,
                  const struct expected *expected)
{
    struct syntax *syntax = syntax_open();
    const struct outline *outline;
    assert_true(syntax_parse(syntax, language_of(path, NULL),
                             (struct bytes){ source, strlen(source) }, &outline,
                             &(struct error){ 0 }));
    struct test_definitions found = test_definitions_find(arena, outline);
    syntax_close(syntax);
    for (; expected->id; expected++) {
        size_t best = 0;
        uint32_t line = 0;
        for (size_t i = 0; i < found.count; i++) {
            size_t fit = test_definition_fit(arena, &found.items[i], expected->id);
            line = fit > best ? found.items[i].first_line : line;
            best = fit > best ? fit : best;
        }
        if (line != expected->line)
            fail_msg("'%s' comes from line %u, not %u", expected->id, expected->line, line);
    }
}

static void test_python_tests_are_told_apart_by_their_class(void **state)
{
    check(*state, "test_a.py",
          "def test_add(): pass\n"
          "def test_add_more(): pass\n"
          "class TestCart:\n"
          "    def test_add(self): pass\n"
          "    def helper(self): pass\n",
          (const struct expected[]){ { "test_a.py::test_add[1-2]", 1 },
                                     { "test_a.py::test_add_more", 2 },
                                     { "test_a.py::TestCart::test_add", 4 },
                                     { "test_a.TestCart.test_add", 4 },
                                     { "test_a.py::TestCart::helper", 0 },
                                     { "test_a.py::test_ad", 0 },
                                     { 0 } });
}

static void test_script_titles_may_be_filled_in_or_hold_any_sign(void **state)
{
    check(*state, "a.test.js",
          "describe('cart', () => {\n"
          "  it('adds', () => {});\n"
          "  it.each([1])('adds %d items', () => {});\n"
          "  test.only(`holds ${n} things`, () => {});\n"
          "});\n"
          "it('adds', () => {});\n"
          "it('is a*b [c]?', () => {});\n"
          "it('doesn\\'t fail', () => {});\n"
          "check('other', () => {});\n",
          (const struct expected[]){ { "a.test.js > cart > adds", 2 },
                                     { "a.test.js > cart > adds [2]", 2 },
                                     { "a.test.js > cart > adds 1 items", 3 },
                                     { "a.test.js > cart > holds 3 things", 4 },
                                     { "a.test.js > adds", 6 },
                                     { "a.test.js > is a*b [c]?", 7 },
                                     { "a.test.js > is aab c!", 0 },
                                     { "a.test.js > doesn't fail", 8 },
                                     { "a.test.js > other", 0 },
                                     { 0 } });
}

static void test_java_tests_may_be_nested_or_have_parameters(void **state)
{
    check(*state, "CartTest.java",
          "class CartTest {\n"
          "  @Test void adds() {}\n"
          "  @ParameterizedTest @ValueSource(ints = 1) void holds(int n) {}\n"
          "  void helper() {}\n"
          "  @Nested class Empty {\n"
          "    @org.junit.jupiter.api.Test void adds() {}\n"
          "  }\n"
          "}\n",
          (const struct expected[]){ { "shop.CartTest#adds", 2 },
                                     { "shop.CartTest#holds(int) [1]", 3 },
                                     { "shop.CartTest#helper", 0 },
                                     { "shop.CartTest$Empty#adds", 6 },
                                     { 0 } });
}

static void test_cpp_macros_of_both_frameworks_are_found(void **state)
{
    check(*state, "cart_test.cpp",
          "namespace {\n"
          "TEST(Cart, Adds) {}\n"
          "TEST_P(Sized, Adds) {}\n"
          "TYPED_TEST(Typed, Adds) {}\n"
          "}\n"
          "TEST_CASE(\"a cart adds\", \"[cart]\") {}\n"
          "SCENARIO(\"paying\") {}\n"
          "TEST_CASE_METHOD(Fixture, \"with a fixture\") {}\n",
          (const struct expected[]){ { "Cart.Adds", 2 },
                                     { "Small/Sized.Adds/0", 3 },
                                     { "Typed/1.Adds", 4 },
                                     { "BigCart.Adds", 0 },
                                     { "a cart adds", 6 },
                                     { "Scenario: paying", 7 },
                                     { "with a fixture", 8 },
                                     { 0 } });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_python_tests_are_told_apart_by_their_class),
        ARENA_TEST(test_script_titles_may_be_filled_in_or_hold_any_sign),
        ARENA_TEST(test_java_tests_may_be_nested_or_have_parameters),
        ARENA_TEST(test_cpp_macros_of_both_frameworks_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
