/* A property bench: the functions in bench/properties.py, each given the path of a tree. Mutants
 * are edits to the clean tree, so a property cannot tell from its path which one it has. */
#include "base/file.h"
#include "runners/python/interpreter.h"
#include "runners/python/jobs.h"

static bool detect(const struct runner *self, const struct project *project,
                   const struct settings *settings)
{
    (void)self;
    (void)settings;
    return project->bench;
}

static bool start(const struct runner *self, struct suite *suite, struct error *err)
{
    (void)self;
    if (!suite->project->bench) {
        error_set(err, ERROR_INPUT, "there is no " BENCH_PROPERTIES " in '%s'",
                  suite->project->root);
        return FAIL_HINT(err, "write functions p_*(tree) there, or choose another --runner");
    }
    struct arena *arena = suite->arena;
    const char *trees = settings_text(suite->settings, "trees");
    const char *clean = trees ? path_real(arena, path_join(arena, trees, "clean")) : NULL;
    const char *tree = clean ? path_below(suite->project->root, clean) : NULL;
    struct python *python = ARENA_NEW(arena, struct python);
    python->driver = "bench";
    python->always_alone = true;
    LIST_PUSH(arena, &python->args, tree ? tree : BENCH_TREES "/clean");
    return python_start(suite, python, err);
}

const struct runner runner_properties = {
    .name = "properties",
    .precedence = 70,
    .detect = detect,
    .start = start,
    PYTHON_RUNNER,
};
