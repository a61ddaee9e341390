#include <ctype.h>
#include <string.h>

#include "support.h"
#include "syntax/declarations.h"

/* In each, '$' marks three places for `added`, which nothing names. */
static const struct sample {
    const char *path, *source, *added;
} samples[] = {
    { "a.py",
      "'text'\nfrom __future__ import annotations\nimport os, os.path as p\n"
      "from .b import (c, d as e)\nfrom f import *\n__all__ = ['g', 'H']\n$"
      "if TYPE_CHECKING:\n    import q\nN: int = 1\nM = make(N)\n"
      "@cache\ndef g(x=N, *, y: str = 'a b') -> int:\n    'doc'\n    return os.sep + c\n$"
      "@dataclass\nclass H(Base, metaclass=Meta):\n    size = 2\n    class Inner: k = 3\n"
      "    def __len__(self): return e\n    @route('/a')\n    def i(self): return p\n"
      "    last = 4\ntry:\n    import r\nexcept ImportError:\n    def r(z): return z\n$",
      "import re\nWORD = re.compile('a')\nclass Late(ValueError): ...\n"
      "def added(n=1):\n    return WORD\n" },
    { "a.go",
      "//go:build linux\npackage a\nimport (\n\"fmt\"\nx \"os\"\n_ \"embed\"\n)\n$"
      "//go:embed b\nvar text string\nvar (\nA = 1\nB, C = start()\n)\nconst (\nD = iota\nE\n)\n$"
      "type (\nT[K any] struct{ k K }\nU = int\n)\nvar _ fmt.Stringer = (*T[int])(nil)\n"
      "func (t *T[K]) String() string { return x.Args[0] }\nfunc init() {}\nfunc asm(n int)\n"
      "//go:noinline\nfunc f(n int) (m int) { return n }\n$//go:generate last\n",
      "const Added = 1\ntype late struct{}\nfunc (late) Error() string { return \"\" }\n"
      "func added() {}\n" },
    { "a.rs",
      "#![allow(dead_code)]\nuse std::{fmt::{self, Write as _}, io::*};\npub use b::C;\nmod b;\n$"
      "#[derive(Clone)]\n#[serde(tag = \"t\")]\npub struct S<T>(T);\nenum E { A = 1 }\n"
      "impl<T: Clone> S<T> where T: Copy { const N: u8 = 1; #[inline] fn f(&self) -> u8 { 1 } }\n"
      "impl fmt::Debug for E { type X = u8; fn fmt(&self, n: u8) {} }\nimpl From<E> for u8 {}\n$"
      "trait Tr { fn g(); fn h(n: u8) {} }\nmacro_rules! m { () => { 1 } }\nm!(n);\n"
      "#[cfg(unix)]\nmod inner { use super::*; static Z: u8 = 0; }\n#[ctor]\nfn start() {}\n$",
      "struct Late;\nimpl Drop for Late { fn drop(&mut self) {} }\nfn added() {}\n" },
};

struct reading {
    struct digest digest;
    struct declarations declarations;
};

/* With `added` at the mark of that number, and the other marks dropped. */
static char *source_of(struct arena *arena, struct sample sample, size_t mark)
{
    struct strings parts = text_split(arena, sample.source, '$');
    if (mark + 1 < parts.count)
        parts.items[mark] = arena_printf(arena, "%s%s", parts.items[mark], sample.added);
    return strings_join(arena, parts, "");
}

static struct reading read_source(struct arena *arena, struct syntax *syntax, const char *path,
                                  const char *source)
{
    const struct outline *outline;
    assert_true(syntax_parse(syntax, language_of(path, NULL),
                             (struct bytes){ source, strlen(source) }, &outline,
                             &(struct error){ 0 }));
    struct reading reading = { .digest = digest_outline(arena, outline, false) };
    if (!reading.digest.parsed)
        return reading;
    struct file_names names = names_of_file(arena, outline, &reading.digest);
    reading.declarations =
        declarations_of_file(arena, outline, &reading.digest, &names, path, false);
    return reading;
}

static bool has_all(const struct declarations *whole, const struct declarations *part)
{
    for (size_t i = 0; i < part->all.count; i++) {
        bool found = part->all.items[i].kind == DECLARATION_MODULE;
        for (size_t k = 0; k < whole->all.count; k++)
            found |= whole->all.items[k].hash == part->all.items[i].hash;
        if (!found)
            return false;
    }
    return true;
}

static void test_each_edit_outside_the_bodies_changes_a_declaration(void **state)
{
    struct syntax *syntax = syntax_open();
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        char *source = source_of(*state, samples[i], SIZE_MAX - 1);
        struct reading clean = read_source(*state, syntax, samples[i].path, source);
        size_t edits = 0;
        assert_true(clean.digest.parsed);
        for (char *at = source; *at; at++) {
            char letter = *at;
            if (!isalnum(letter))
                continue;
            *at = isdigit(letter) ? '7' : 'w';
            struct reading edited = read_source(*state, syntax, samples[i].path, source);
            bool counts = edited.digest.parsed && edited.digest.outside != clean.digest.outside;
            if (counts && has_all(&edited.declarations, &clean.declarations))
                fail_msg("%s", at);
            edits += counts;
            *at = letter;
        }
        assert_true(edits > 100);
    }
    syntax_close(syntax);
}

static void test_new_declarations_leave_the_others_as_they_were(void **state)
{
    struct syntax *syntax = syntax_open();
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct sample sample = samples[i];
        struct reading clean =
            read_source(*state, syntax, sample.path, source_of(*state, sample, SIZE_MAX - 1));
        for (size_t mark = 0; mark < 3; mark++) {
            struct reading edited =
                read_source(*state, syntax, sample.path, source_of(*state, sample, mark));
            assert_true(edited.declarations.all.count > clean.declarations.all.count);
            assert_true(has_all(&edited.declarations, &clean.declarations));
            assert_int_equal(edited.declarations.for_all, clean.declarations.for_all);
        }
    }
    syntax_close(syntax);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_each_edit_outside_the_bodies_changes_a_declaration),
        ARENA_TEST(test_new_declarations_leave_the_others_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
