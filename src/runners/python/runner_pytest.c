/* pytest suites, with their unittest cases and doctests. */
#include <string.h>

#include "base/file.h"
#include "runners/python/interpreter.h"
#include "runners/python/jobs.h"

#define PYTEST_FILES "test_*.py|*_test.py|conftest.py"
#define SETTINGS_FILES                                                                             \
    "pytest.ini|.pytest.ini|pytest.toml|.pytest.toml|pyproject.toml|tox.ini|setup.cfg|setup.py"

static bool folder_has_any(struct arena *arena, const char *folder, const char *names)
{
    struct strings list = text_split(arena, names, '|');
    bool found = false;
    for (size_t i = 0; i < list.count && !found; i++)
        found = file_exists(path_join(arena, folder, list.items[i]));
    return found;
}

static bool detect(const struct runner *self, const struct project *project,
                   const struct settings *settings)
{
    (void)self;
    struct arena *arena = arena_new();
    struct strings files = { 0 };
    struct error ignored;
    bool configured = project_is(project, PROJECT_PYTHON);
    bool found = settings_given(settings, "python") ||
                 folder_has_any(arena, project->root, "pytest.ini|pytest.toml");
    /* A project of another language may have Python scripts, and a few tests for them. */
    bool has_runner = project_is(project, ~(unsigned)(PROJECT_PYTHON | PROJECT_OTHER));
    bool may_be_python = !has_runner || (configured && !project_is(project, PROJECT_CMAKE));
    const char *signs = has_runner                                          ? PYTEST_FILES
                        : configured || !project_is(project, PROJECT_OTHER) ? "*.py"
                                                                            : PYTEST_FILES
                            "|test*.py|test|tests";
    project_list_files(arena, project->root, &files, &ignored);
    for (size_t i = 0; i < files.count && may_be_python && !found; i++)
        found = text_ends_with(files.items[i], ".py") && path_matches(signs, files.items[i]);
    arena_free(arena);
    return found;
}

/* pytest looks for its settings in every folder above the tests. Where the temporary folder has
 * some above it, an empty file ends the search before them. */
static bool fence_settings(struct suite *suite, struct python *python, struct error *err)
{
    struct arena *arena = suite->arena;
    bool needed = false;
    for (const char *folder = suite->temp_root->path; !text_equal(folder, "/");) {
        folder = path_folder(arena, folder);
        needed |= folder_has_any(arena, folder, SETTINGS_FILES);
    }
    if (!needed || !suite->matrix)
        return true;
    const char *root = suite->project->root;
    while (!folder_has_any(arena, root, SETTINGS_FILES) && !text_equal(root, suite->project->top))
        root = path_folder(arena, root);
    root = folder_has_any(arena, root, SETTINGS_FILES) ? root : suite->project->root;
    strings_add(
        arena, &python->args,
        arena_printf(arena, "--rootdir=./%s", path_relative(arena, suite->project->root, root)),
        NULL);
    return file_write(path_join(arena, suite->temp_root->path, "pytest.ini"), "[pytest]\n", 9, err);
}

/* pytest runs at the root of a copy, so a path in the project must count from the root. */
static const char *from_root(struct arena *arena, const struct project *project,
                             const char *argument)
{
    const char *names = strstr(argument, "::");
    const char *path = names ? arena_copy(arena, argument, (size_t)(names - argument)) : argument;
    const char *real =
        *path && *path != '-' ? path_real(arena, path_join(arena, project->start, path)) : NULL;
    bool moves = *path == '/' || !text_equal(project->start, project->root);
    if (!real || !moves || !path_below(project->top, real))
        return argument;
    return arena_printf(arena, "./%s%s", path_relative(arena, project->root, real),
                        names ? names : "");
}

static bool start(const struct runner *self, struct suite *suite, struct error *err)
{
    (void)self;
    struct python *python = ARENA_NEW(suite->arena, struct python);
    python->driver = python->package = "pytest";
    struct strings passed = suite->settings->passed;
    for (size_t i = 0; i < passed.count; i++)
        LIST_PUSH(suite->arena, &python->args,
                  from_root(suite->arena, suite->project, passed.items[i]));
    return python_start(suite, python, err) && fence_settings(suite, python, err);
}

const struct runner runner_pytest = {
    .name = "pytest",
    .precedence = 60,
    .detect = detect,
    .start = start,
    PYTHON_RUNNER,
};
