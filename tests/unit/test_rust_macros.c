#include <string.h>

#include "base/buffer.h"
#include "support.h"
#include "syntax/rust_macros.h"

static const char *unwrap(struct arena *arena, const char *source)
{
    return rust_macros_unwrap(arena, (struct bytes){ source, strlen(source) }).data;
}

static void test_only_code_that_parses_is_shown(void **state)
{
    static const char *const cases[][2] = {
        { "macro_rules! m { ($a:expr) => {{ $a + 1 }}; () => { 2 } }",
          "trait        m {fn rule()      { _a + 1 }               }" },
        { "macro_rules! m { ($($t:ty),*) => { $(impl A for $t { fn f() -> $t { 1 } })* } }",
          "trait        m {                                     fn f() -> _t { 1 }       }" },
        { "macro_rules! m { ($($a:tt)*) => {{ 1; $(f($a);)* g($($a),*) }} }",
          "trait        m {fn rule()        { 1;            g(_______) }  }" },
        { "cfg_if! { if #[cfg(a)] { fn f() {} } else { #[test] fn g() {} } }",
          "mod m   {                fn f() {}                              }" },
        { "macro_rules! m { ($($a:tt)*) => {{ 1 + x $([$a])* }} }", NULL },
        { "macro_rules! m { ($o:tt) => {{ 1 $o 2 }} }", NULL },
        { "quickcheck! { fn holds(n: u8) -> bool { n > 0 } }", NULL },
        { "fn f() { emit! { fn g() -> u8 { 1 } } }", NULL },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(unwrap(*state, cases[i][0]), cases[i][cases[i][1] != NULL]);
}

static void test_every_line_keeps_its_place(void **state)
{
    static const char *const heads[] = { "macro_rules! m {\n() => {", "macro_rules! m {()=>{{",
                                         "items! {{", "m!{{" };
    static const char *const words[] = { "fn f() {", "}", "{", "$a", "$(", ")*",      ");*", "\n",
                                         "// c\n",   "1", "+", ";",  "fn", "#[test]", "!" };
    struct rng rng = { 1 };
    size_t changed = 0;
    for (int round = 0; round < 3000; round++) {
        struct buffer text = { 0 };
        buffer_add_text(&text, heads[rng_below(&rng, COUNT_OF(heads))]);
        for (uint32_t n = rng_below(&rng, 9); n > 0; n--)
            buffer_printf(&text, " %s", words[rng_below(&rng, COUNT_OF(words))]);
        buffer_add_text(&text, "}}}\n");
        const char *source = buffer_finish(&text, *state), *shown = unwrap(*state, source);
        assert_int_equal(strlen(shown), strlen(source));
        for (size_t at = 0; source[at]; at++)
            assert_int_equal(shown[at] == '\n', source[at] == '\n');
        changed += !text_equal(shown, source);
    }
    assert_true(changed > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = { ARENA_TEST(test_only_code_that_parses_is_shown),
                                        ARENA_TEST(test_every_line_keeps_its_place) };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
