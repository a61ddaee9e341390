#include "runners/command/recipe.h"

#include <math.h>
#include <string.h>

#include "runners/command/template.h"

#define CLEAN_LIMIT_MS 3600e3

enum { SHOWN_WARNINGS = 5 };

bool recipe_read(struct suite *suite, struct recipe *recipe, struct error *err)
{
    struct arena *arena = suite->arena;
    const struct settings *settings = suite->settings;
    const char *command = settings_text(settings, "test-command");
    const char *whole = settings_text(settings, "suite-command");
    if (!command || !*command) {
        error_set(err, ERROR_INPUT, "the command runner needs --test-command");
        return FAIL_HINT(err,
                         "for example: --build-command make --test-command ./tests --results tap");
    }
    if (settings->passed.count) {
        error_set(err, ERROR_INPUT, "the command runner takes no arguments after --");
        return FAIL_HINT(err, "put them in --test-command");
    }
    *recipe = (struct recipe){ .build = settings_text(settings, "build-command"),
                               .list = settings_text(settings, "list-command"),
                               .wholes = template_whole(arena, whole ? whole : command) };
    if (!results_spec_parse(settings_text(settings, "results"), &recipe->spec, err))
        return false;
    if (template_selects(command) && recipe->spec.kind != RESULTS_EXIT)
        recipe->lone = template_lone(arena, command);
    return true;
}

struct launch recipe_launch(const struct worker *worker, const char *script, const char *test,
                            const char *group)
{
    struct launch launch = worker_launch(worker);
    launch.argv = outing_argv(worker->scratch, script, test, group);
    strings_add(worker->scratch, &launch.env, "PYTHONDONTWRITEBYTECODE=1", NULL);
    return launch;
}

bool recipe_run(const struct recipe *recipe, struct worker *worker, const struct sighting *test,
                double timeout_ms, struct outing *outing, struct error *err)
{
    struct launch launch =
        test ? recipe_launch(worker, recipe->lone, recipe->lone_by_id ? test->id : test->name,
                             test->group)
             : recipe_launch(worker, recipe->whole, "", "");
    launch.timeout_ms = timeout_ms;
    launch.memory_mb = worker->suite->memory_mb;
    *outing = (struct outing){ .arena = outing->arena,
                               .spec = recipe->spec,
                               .disposable = worker->workspace->folder };
    return outing_run(outing, launch, err);
}

static bool run_clean(const struct recipe *recipe, struct worker *worker,
                      const struct sighting *test, struct outing *outing, struct error *err)
{
    outing->arena = worker->suite->arena;
    return recipe_run(recipe, worker, test, CLEAN_LIMIT_MS, outing, err) &&
           workspace_clean(worker->workspace, err);
}

static bool check_clean(const struct outing *clean, struct error *err)
{
    const char *end = outing_describe_end(clean);
    if (clean->unbuilt) {
        error_set(err, ERROR_INPUT, "even without a mutant, %s", clean->unbuilt);
        return FAIL_HINT(err, "make the tests build without killrate first");
    }
    if (clean->flaw || !clean->tests.count) {
        const char *none = arena_printf(clean->arena, "the test command's report holds no test%s%s",
                                        clean->warnings.count ? ": " : "",
                                        clean->warnings.count ? clean->warnings.items[0] : "");
        error_set(err, ERROR_UNTRUSTED, "%s\non clean code, the test command %s",
                  clean->flaw ? clean->flaw : none, end);
        return FAIL_HINT(err, "check that it runs the whole suite to its end, and that --results "
                              "names what it writes");
    }
    if (process_succeeded(&clean->process) || outing_has_red(clean))
        return true;
    error_set(err, ERROR_UNTRUSTED,
              "the report shows no failing test, yet on clean code the test command %s", end);
    return FAIL_HINT(err,
                     "find what fails; if that is no test (a coverage threshold), turn it off");
}

static bool find_whole(struct recipe *recipe, struct worker *worker, struct error *err)
{
    struct error later;
    for (size_t i = 0; i < recipe->wholes.count; i++) {
        recipe->whole = recipe->wholes.items[i];
        if (!run_clean(recipe, worker, NULL, &recipe->clean, err))
            return false;
        if (check_clean(&recipe->clean, i ? &later : err)) {
            *err = (struct error){ 0 };
            return true;
        }
    }
    if (recipe->wholes.count > 1)
        error_hint(err,
                   "check --results; if the command cannot run the whole suite without {test}, "
                   "give --suite-command");
    return false;
}

static void index_tests(struct recipe *recipe, struct suite *suite)
{
    struct outing *clean = &recipe->clean;
    size_t repeats = 0;
    const char *repeated = NULL;
    recipe->clashes = outing_clashes(suite->arena, clean);
    for (uint32_t i = 0; i < clean->tests.count; i++) {
        const char *id = sighting_id(&clean->tests.items[i], &recipe->clashes);
        suite->can.time |= !isnan(clean->tests.items[i].ms);
        if (map_get(&recipe->places, id) == NOT_FOUND)
            map_put(suite->arena, &recipe->places, id, i);
        else if (!repeats++)
            repeated = id;
    }
    for (size_t i = 0; i < clean->warnings.count && i < SHOWN_WARNINGS; i++)
        progress_warn(suite->progress, "%s", clean->warnings.items[i]);
    if (repeats)
        progress_warn(suite->progress,
                      "%zu result%s repeated an id, such as '%s'; the worst of each stands",
                      repeats, text_plural(repeats), repeated);
}

/* The passing test with the longest name: least likely to be a part of another's. */
static const struct sighting *probe_test(const struct outing *clean)
{
    const struct sighting *best = NULL;
    for (size_t i = 0; i < clean->tests.count; i++) {
        const struct sighting *test = &clean->tests.items[i];
        if (test->outcome == OUTCOME_PASS && (!best || strlen(test->name) > strlen(best->name)))
            best = test;
    }
    return best;
}

static bool ran_alone(const struct outing *outing, const struct sighting *test)
{
    size_t ours = 0, others = 0;
    for (size_t i = 0; i < outing->tests.count; i++) {
        const struct sighting *seen = &outing->tests.items[i];
        if (seen->outcome == OUTCOME_SKIP)
            continue;
        if (text_equal(seen->name, test->name) || outing->tests.count == 1)
            ours++;
        else
            others++;
    }
    return ours && !others;
}

/* Tools name a JUnit case with its class or without, so both are tried. */
static bool probe_lone(struct recipe *recipe, struct worker *worker, struct error *err)
{
    const struct sighting *test = probe_test(&recipe->clean);
    struct outing outing;
    if (!test)
        return true;
    bool by_id = recipe->spec.kind == RESULTS_JUNIT && !text_equal(test->id, test->name);
    for (int spelling = by_id; spelling >= 0; spelling--) {
        recipe->lone_by_id = spelling;
        if (!run_clean(recipe, worker, test, &outing, err))
            return false;
        recipe->lone_exit_counts = process_succeeded(&outing.process) || outing_has_red(&outing);
        if (ran_alone(&outing, test))
            return true;
    }
    progress_warn(worker->suite->progress,
                  "with '%s' for {test}, the command reported %zu tests instead of that one, so "
                  "tests will not be run alone",
                  test->name, outing.tests.count);
    recipe->lone = NULL;
    return true;
}

bool recipe_survey(struct recipe *recipe, struct worker *worker, struct error *err)
{
    struct suite *suite = worker->suite;
    if (!find_whole(recipe, worker, err))
        return false;
    if (recipe->wholes.count > 1)
        progress_note(suite->progress, "the whole suite runs as: %s%s", recipe->whole,
                      strstr(recipe->whole, "${1}") ? " (with ${1} empty)" : "");
    index_tests(recipe, suite);
    if (recipe->lone && !probe_lone(recipe, worker, err))
        return false;
    suite->can.isolate = recipe->lone != NULL;
    suite->can.time |= suite->can.isolate;
    if (recipe->spec.kind == RESULTS_EXIT && !recipe->build)
        progress_warn(suite->progress, "the exit code cannot tell a failed build from a failed "
                                       "test: give any build step as --build-command");
    return true;
}
