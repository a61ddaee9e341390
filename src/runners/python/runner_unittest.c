/* Suites that `python -m unittest` runs. Where pytest is installed, it runs them instead. */
#include "base/file.h"
#include "runners/python/frameworks.h"
#include "runners/python/interpreter.h"
#include "runners/python/jobs.h"

extern const struct runner runner_pytest;

static bool detect(const struct runner *self, const struct project *project,
                   const struct settings *settings)
{
    (void)self;
    struct suite probe = { .arena = arena_new(), .project = project, .settings = settings };
    const char *program;
    bool found = runner_pytest.detect(&runner_pytest, project, settings) &&
                 python_has_only_cases(project) &&
                 !python_find(&probe, "pytest", &program, &(struct error){ 0 });
    arena_free(probe.arena);
    return found;
}

static bool start(const struct runner *self, struct suite *suite, struct error *err)
{
    static const char *const folders[] = { "tests", "test" };
    struct arena *arena = suite->arena;
    struct python *python = ARENA_NEW(arena, struct python);
    *python = (struct python){ .driver = self->name, .args = suite->settings->passed };
    /* Discovery from the root enters only packages. */
    for (size_t i = 0; i < COUNT_OF(folders) && !python->args.count; i++)
        if (file_is_folder(project_path(arena, suite->project, folders[i])) &&
            !project_has(suite->project, path_join(arena, folders[i], "__init__.py")))
            strings_add(arena, &python->args, "discover", "-s", folders[i], NULL);
    return python_start(suite, python, err);
}

const struct runner runner_unittest = {
    .name = "unittest",
    .precedence = 61,
    .detect = detect,
    .start = start,
    PYTHON_RUNNER,
};
