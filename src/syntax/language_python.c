#include <string.h>

#include "syntax/declaration_reader.h"

const TSLanguage *tree_sitter_python(void);

/* A file that imports a test framework and defines tests, whatever it is called. */
static bool holds_tests(struct bytes content)
{
    static const char *const imports[] = { "import pytest", "from pytest ", "import unittest",
                                           "from unittest " };
    bool imported = false;
    for (size_t i = 0; i < COUNT_OF(imports); i++)
        imported |= strstr(content.data, imports[i]) != NULL;
    return imported && strstr(content.data, "def test");
}

/* By its path from the project's root. */
static bool imports(struct arena *arena, const char *importer, struct bytes source,
                    const char *path)
{
    (void)importer;
    struct strings parts = text_split(arena, arena_copy(arena, path, strcspn(path, ".")), '/');
    parts.count -= parts.count > 1 && text_equal(parts.items[parts.count - 1], "__init__");
    const char *name = parts.items[parts.count - 1], *module = strings_join(arena, parts, "\\.");
    bool has_top = strstr(source.data, arena_printf(arena, "import %s", *parts.items)) ||
                   strstr(source.data, arena_printf(arena, "from %s", *parts.items));
    if (!has_top || !strstr(source.data, name) || !text_matches(path, "^[[:alnum:]_/]+\\.py$"))
        return false;
    parts.count--;
    return text_matches(source.data, arena_printf(arena,
                                                  "^[ \t]*((import|from) +%s\\b|"
                                                  "from +%s +import *(\\(([^)]|\n)*|.*)\\b%s\\b)",
                                                  module, strings_join(arena, parts, "\\."), name));
}

const struct language language_python = {
    .name = "python",
    .files = "*.py",
    .grammar = tree_sitter_python,
    .queries = "python",
    .blocks = "module|block",
    .clauses = "elif_clause|else_clause|except_clause|finally_clause",
    .tests = "tests|/test|/testing|/*/test/test_*|test_*.py|*_test.py|*_tests.py|tests.py|"
             "conftest.py",
    .outside =
        "/setup.py|/manage.py|/noxfile.py|/tasks.py|/versioneer.py|/docs|/doc|/examples|/example|"
        "/benchmarks|/bench|/scripts|/tools|/build|/dist|*_pb2.py|*_pb2_grpc.py",
    .home = "src",
    .holds_tests = holds_tests,
    .imports = imports,
    .declare = declare_python,
};
