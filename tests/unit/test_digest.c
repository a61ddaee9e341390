#include <string.h>

#include "support.h"
#include "syntax/digest.h"

enum { NOTHING, EXAMPLES, FUNCTION, OUTSIDE };

/* The widest part of the source that differs when its '$' is each of two words. */
static int changed_part(struct arena *arena, const char *pattern)
{
    struct syntax *syntax = syntax_open();
    struct digest digests[2];
    for (size_t i = 0; i < COUNT_OF(digests); i++) {
        char *source = arena_strdup(arena, pattern);
        *strchr(source, '$') = (char)('a' + i);
        digests[i] =
            digest_file(arena, syntax, "a.rs", (struct bytes){ source, strlen(source) }, true);
        assert_true(digests[i].parsed);
    }
    syntax_close(syntax);
    return digests[0].outside != digests[1].outside     ? OUTSIDE
           : digests[0].whole != digests[1].whole       ? FUNCTION
           : digests[0].examples != digests[1].examples ? EXAMPLES
                                                        : NOTHING;
}

static void test_a_rust_edit_counts_for_what_can_see_it(void **state)
{
    static const struct {
        const char *source;
        int part;
    } cases[] = {
        { "//! $\nfn f() {}", NOTHING },
        { "/// ```\n/// 1;\n/// ```\n/// $\n#[inline]\nfn f() {}", NOTHING },
        { "/// Use ```x``` here.\n/// $\nfn f() {}", NOTHING },
        { "#[derive(Clone, Debug)]\nstruct S {\n/// $\nx: u8 }", NOTHING },
        { "/// ```\n/// $;\n/// ```\nfn f() {}", EXAMPLES },
        { "/// ```$\n/// ```\nfn f() {}", EXAMPLES },
        { "/// ~~~\n/// ```\n/// $;\n/// ~~~\nfn f() {}", EXAMPLES },
        { "/// - ```\n/// $;\nfn f() {}", EXAMPLES },
        { "/// ```\n/// 1;\nfn f() {}\n/// ```\n/// $;\nfn g() {}", EXAMPLES },
        { "///\n///     $;\nfn f() {}", EXAMPLES },
        { "/** $ */\nfn f() {}", EXAMPLES },
        { "fn f() {\n/// $\nfn g() {} }", FUNCTION },
        { "mod t { #[test]\nfn $() {} }", FUNCTION },
        { "#[should_panic = \"$\"]\n#[tokio::test]\nfn f() {}", FUNCTION },
        { "#[contest]\nfn $() {}", OUTSIDE },
        { "/// $\n#[derive(Clone, Parser)]\nstruct S;", OUTSIDE },
        { "#[derive(Parser)]\nstruct S {\n/// $\nx: u8 }", OUTSIDE },
        { "#[methods]\nimpl S {\n/// $\nfn f() {} }", OUTSIDE },
        { "make! {\n/// $\nstruct S; }", OUTSIDE },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (changed_part(*state, cases[i].source) != cases[i].part)
            fail_msg("%s", cases[i].source);
}

int main(void)
{
    const struct CMUnitTest tests[] = { ARENA_TEST(test_a_rust_edit_counts_for_what_can_see_it) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
