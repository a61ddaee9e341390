#include "runners/command/commands.h"

#include <math.h>
#include <string.h>

#include "runners/command/build_errors.h"
#include "runners/command/template.h"

#define CLEAN_LIMIT_MS 3600e3

enum { SHOWN_WARNINGS = 5 };

bool commands_read(struct suite *suite, struct commands *commands, struct error *err)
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
    *commands = (struct commands){ .build = settings_text(settings, "build-command"),
                                   .list = settings_text(settings, "list-command"),
                                   .wholes = template_whole(arena, whole ? whole : command) };
    if (!results_spec_parse(settings_text(settings, "results"), &commands->spec, err))
        return false;
    if (template_selects(command) && commands->spec.kind != RESULTS_EXIT)
        commands->lone = template_lone(arena, command);
    return true;
}

struct launch commands_launch(const struct worker *worker, const char *script, const char *test,
                              const char *group)
{
    struct launch launch = worker_launch(worker);
    launch.argv = test_run_argv(worker->scratch, script, test, group);
    strings_add(worker->scratch, &launch.env, "PYTHONDONTWRITEBYTECODE=1", NULL);
    return launch;
}

bool commands_run(const struct commands *commands, struct worker *worker,
                  const struct reported_test *test, double timeout_ms, struct test_run *test_run,
                  struct error *err)
{
    struct launch launch =
        test ? commands_launch(worker, commands->lone, commands->lone_by_id ? test->id : test->name,
                               test->group)
             : commands_launch(worker, commands->whole, "", "");
    launch.timeout_ms = timeout_ms;
    launch.memory_mb = worker->suite->memory_mb;
    *test_run = (struct test_run){ .arena = test_run->arena,
                                   .spec = commands->spec,
                                   .disposable = worker->workspace->folder };
    if (!test_run_run(test_run, launch, err))
        return false;
    /* An exit code alone cannot tell a failed build from a failed test. */
    const char *error = NULL;
    if (commands->spec.kind == RESULTS_EXIT && test_run != &commands->clean &&
        test_run->process.end == PROCESS_EXITED && test_run->process.code)
        error = build_error_in(test_run->arena, test_run->process.output,
                               commands->clean.process.output);
    if (error)
        test_run->unbuilt = arena_printf(test_run->arena, "it does not build: %.300s", error);
    return true;
}

static bool run_clean(const struct commands *commands, struct worker *worker,
                      const struct reported_test *test, struct test_run *test_run,
                      struct error *err)
{
    test_run->arena = worker->suite->arena;
    return commands_run(commands, worker, test, CLEAN_LIMIT_MS, test_run, err) &&
           workspace_clean(worker->workspace, err);
}

static bool check_clean(const struct test_run *clean, struct error *err)
{
    const char *end = test_run_describe_end(clean);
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
    if (process_succeeded(&clean->process) || test_run_has_red(clean))
        return true;
    error_set(err, ERROR_UNTRUSTED,
              "the report shows no failing test, yet on clean code the test command %s", end);
    return FAIL_HINT(err,
                     "find what fails; if that is no test (a coverage threshold), turn it off");
}

static bool find_whole(struct commands *commands, struct worker *worker, struct error *err)
{
    struct error later;
    for (size_t i = 0; i < commands->wholes.count; i++) {
        commands->whole = commands->wholes.items[i];
        if (!run_clean(commands, worker, NULL, &commands->clean, err))
            return false;
        if (check_clean(&commands->clean, i ? &later : err)) {
            *err = (struct error){ 0 };
            return true;
        }
    }
    if (commands->wholes.count > 1)
        error_hint(err,
                   "check --results; if the command cannot run the whole suite without {test}, "
                   "give --suite-command");
    return false;
}

static void index_tests(struct commands *commands, struct suite *suite)
{
    struct test_run *clean = &commands->clean;
    size_t repeats = 0;
    const char *repeated = NULL;
    commands->clashes = test_run_clashes(suite->arena, clean);
    for (uint32_t i = 0; i < clean->tests.count; i++) {
        const char *id = reported_test_id(&clean->tests.items[i], &commands->clashes);
        suite->can.time |= !isnan(clean->tests.items[i].ms);
        if (map_get(&commands->places, id) == NOT_FOUND)
            map_put(suite->arena, &commands->places, id, i);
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
static const struct reported_test *probe_test(const struct test_run *clean)
{
    const struct reported_test *best = NULL;
    for (size_t i = 0; i < clean->tests.count; i++) {
        const struct reported_test *test = &clean->tests.items[i];
        if (test->outcome == OUTCOME_PASS && (!best || strlen(test->name) > strlen(best->name)))
            best = test;
    }
    return best;
}

static bool ran_alone(const struct test_run *test_run, const struct reported_test *test)
{
    size_t ours = 0, others = 0;
    for (size_t i = 0; i < test_run->tests.count; i++) {
        const struct reported_test *seen = &test_run->tests.items[i];
        if (seen->outcome == OUTCOME_SKIP)
            continue;
        if (text_equal(seen->name, test->name) || test_run->tests.count == 1)
            ours++;
        else
            others++;
    }
    return ours && !others;
}

/* Tools name a JUnit case with its class or without, so both are tried. */
static bool probe_lone(struct commands *commands, struct worker *worker, struct error *err)
{
    const struct reported_test *test = probe_test(&commands->clean);
    struct test_run test_run;
    if (!test)
        return true;
    bool by_id = commands->spec.kind == RESULTS_JUNIT && !text_equal(test->id, test->name);
    for (int spelling = by_id; spelling >= 0; spelling--) {
        commands->lone_by_id = spelling;
        if (!run_clean(commands, worker, test, &test_run, err))
            return false;
        commands->lone_exit_counts =
            process_succeeded(&test_run.process) || test_run_has_red(&test_run);
        if (ran_alone(&test_run, test))
            return true;
    }
    progress_warn(worker->suite->progress,
                  "with '%s' for {test}, the command reported %zu tests instead of that one, so "
                  "tests will not be run alone",
                  test->name, test_run.tests.count);
    commands->lone = NULL;
    return true;
}

bool commands_survey(struct commands *commands, struct worker *worker, struct error *err)
{
    struct suite *suite = worker->suite;
    if (!find_whole(commands, worker, err))
        return false;
    if (commands->wholes.count > 1)
        progress_note(suite->progress, "the whole suite runs as: %s%s", commands->whole,
                      strstr(commands->whole, "${1}") ? " (with ${1} empty)" : "");
    index_tests(commands, suite);
    if (commands->lone && !probe_lone(commands, worker, err))
        return false;
    suite->can.isolate = commands->lone != NULL;
    suite->can.time |= suite->can.isolate;
    if (commands->spec.kind == RESULTS_EXIT && !commands->build)
        progress_warn(suite->progress,
                      "only a compiler's messages tell a failed build from a failed "
                      "test here: give any build step as --build-command");
    return true;
}
