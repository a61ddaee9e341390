/* Django projects that are tested with `manage.py test`. */
#include "runners/python/frameworks.h"
#include "runners/python/interpreter.h"
#include "runners/python/jobs.h"

static bool detect(const struct runner *self, const struct project *project,
                   const struct settings *settings)
{
    (void)self;
    (void)settings;
    return python_file_mentions(project, "manage.py", "django") && python_has_only_cases(project);
}

static bool start(const struct runner *self, struct suite *suite, struct error *err)
{
    if (!project_has(suite->project, "manage.py")) {
        error_set(err, ERROR_INPUT, "there is no manage.py in '%s'", suite->project->root);
        return FAIL_HINT(err, "run killrate in the folder that has it");
    }
    struct python *python = ARENA_NEW(suite->arena, struct python);
    *python = (struct python){ .driver = self->name,
                               .package = self->name,
                               .args = suite->settings->passed };
    return python_start(suite, python, err);
}

const struct runner runner_django = {
    .name = "django",
    .precedence = 62,
    .detect = detect,
    .start = start,
    PYTHON_RUNNER,
};
