#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "reuse/dependencies.h"
#include "support.h"

static const char *const others[] = {
    "app/slow.py",     "app/b.py",          "data/en.json",
    "data/de.json",    "README.md",         "pytest.ini",
    "app/conftest.py", "other/conftest.py", ".github/workflows/test.yml"
};

/* The files, conftests and settings apart, that one with this text needs. */
static const char *needed_by(struct arena *arena, const char *path, const char *text, bool settings)
{
    char root[] = "/tmp/killrate-needs-XXXXXX";
    struct error err;
    assert_non_null(mkdtemp(root));
    assert_true(file_replace(path_join(arena, root, path), text, strlen(text), &err));
    struct matrix *matrix = matrix_new(arena);
    matrix_add_file(matrix, path);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        matrix_add_file(matrix, others[i]);
    struct bitset none = bitset_new(arena, matrix->files.count);
    struct strings needed = { 0 };
    struct ids files =
        dependencies_of(arena, dependencies_new(arena, matrix, root, none), ids_up_to(arena, 1));
    for (uint32_t i = 0; i < COUNT_OF(others); i++)
        if (dependencies_is_settings(others[i]) == settings && ids_contain(files, i + 1))
            LIST_PUSH(arena, &needed, others[i]);
    folder_remove(root);
    return strings_join(arena, needed, " ");
}

static void test_code_needs_what_it_names(void **state)
{
    static const char *const cases[][2] = {
        { "def add(a, b):\n    return a + b  # slow", "" },
        { "if x:\n    from . import slow", "app/slow.py" },
        { "from . import (\r\n    b,\r\n    slow,\r\n)", "app/slow.py app/b.py" },
        { "run(['python', 'slow.py'])", "app/slow.py" },
        { "importlib.import_module(name)", "app/slow.py app/b.py" },
        { "open('data/en.json')", "data/en.json" },
        { "open(f'{language}.json')", "data/en.json data/de.json" },
        { "open('%s.json' % language)", "data/en.json data/de.json" },
        { "get('https://github.com/x', 'api.github.com', 'test')", "" },
        { "open('.github/workflows/test.yml')", ".github/workflows/test.yml" },
        { "ROOT / '../.github' / name", ".github/workflows/test.yml" },
        { "ROOT.rglob('*.yml')", ".github/workflows/test.yml" },
        { "os.listdir(\"data\")", "data/en.json data/de.json" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(needed_by(*state, "app/main.py", cases[i][0], false), cases[i][1]);
}

static void test_code_needs_the_settings_above_it(void **state)
{
    assert_string_equal(needed_by(*state, "app/main.py", "", true), "pytest.ini app/conftest.py");
}

static void test_a_rust_file_s_code_needs_only_documentation_that_a_macro_may_read(void **state)
{
    static const char *const cases[][2] = {
        { "#![doc = include_str!(\"../README.md\")]\nfn f() {}", "" },
        { "#![cfg_attr(x, doc = include_str!(\"../README.md\"))]", "" },
        { "#[cfg(doctest)]\n#[doc = include_str!(\"../README.md\")]\nmod readme {}", "" },
        { "/// open(\"data/en.json\")\nfn f() {}", "" },
        { "#[derive(Parser)]\n#[doc = include_str!(\"../README.md\")]\nstruct S;", "README.md" },
        { "/// \"x\"\nconst HELP: &str = include_str!(\"../README.md\");", "README.md" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(needed_by(*state, "app/main.rs", cases[i][0], false), cases[i][1]);
}

static void test_code_and_fixtures_are_neither_prose_nor_tooling(void **state)
{
    (void)state;
    assert_true(dependencies_is_prose("README") && dependencies_is_prose("docs/use.markdown"));
    assert_false(dependencies_is_prose("README.go") || dependencies_is_prose("NEWS/feed.json"));
    assert_true(dependencies_is_tooling(".github/workflows/a.yml"));
    assert_false(dependencies_is_tooling("testdata/.github/workflows/a.yml"));
    assert_false(dependencies_is_tooling(".github/scripts/label.py"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_code_needs_what_it_names),
        ARENA_TEST(test_code_needs_the_settings_above_it),
        ARENA_TEST(test_a_rust_file_s_code_needs_only_documentation_that_a_macro_may_read),
        ARENA_TEST(test_code_and_fixtures_are_neither_prose_nor_tooling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
