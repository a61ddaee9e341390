#include "runners/python/frameworks.h"

#include <string.h>

#include "base/file.h"

static const struct {
    const char *files, *texts;
} pytest_signs[] = {
    { "/pytest.ini|/.pytest.ini|/pytest.toml|/.pytest.toml|conftest.py", NULL },
    { "/pyproject.toml|/tox.ini|/setup.cfg", "[tool.pytest|[pytest]|[tool:pytest]" },
    { "test*.py|*_test.py", "import pytest|from pytest|\ndef test|\nasync def test" },
};

bool python_file_mentions(const struct project *project, const char *path, const char *texts)
{
    struct arena *arena = arena_new();
    struct strings each = text_split(arena, texts, '|');
    struct bytes content;
    bool found = false;
    if (file_read(arena, project_path(arena, project, path), &content, &(struct error){ 0 })) {
        const char *lines = arena_printf(arena, "\n%s", content.data);
        for (size_t i = 0; i < each.count; i++)
            found |= strstr(lines, each.items[i]) != NULL;
    }
    arena_free(arena);
    return found;
}

bool python_has_only_cases(const struct project *project)
{
    struct arena *arena = arena_new();
    struct strings files = { 0 };
    bool has_cases = false, needs_pytest = false;
    project_list_files(arena, project->root, &files, &(struct error){ 0 });
    for (size_t f = 0; f < files.count && !needs_pytest; f++) {
        const char *path = files.items[f];
        for (size_t i = 0; i < COUNT_OF(pytest_signs); i++)
            needs_pytest |= path_matches(pytest_signs[i].files, path) &&
                            (!pytest_signs[i].texts ||
                             python_file_mentions(project, path, pytest_signs[i].texts));
        has_cases = has_cases || (path_matches("test*.py", path) &&
                                  python_file_mentions(project, path, "TestCase"));
    }
    arena_free(arena);
    return has_cases && !needs_pytest;
}
