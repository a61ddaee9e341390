#include "engine/baseline.h"

#include <math.h>

#include "base/clock.h"
#include "engine/clean_runs.h"
#include "engine/control_run.h"
#include "engine/flake_triage.h"
#include "engine/reach.h"
#include "engine/samples.h"
#include "model/stability.h"

struct discovery {
    struct engine *engine;
    struct strings test_code;
};

static void observe_discovery(void *context, const struct event *event)
{
    struct discovery *discovery = context;
    struct engine *engine = discovery->engine;
    struct matrix *matrix = engine->matrix;
    if (event->kind == EVENT_FIXTURE)
        samples_add_fixture(engine->samples, matrix, event);
    if (event->kind != EVENT_TEST && event->kind != EVENT_RESULT)
        return;
    uint32_t t = matrix_add_test(matrix, event->test);
    struct sample sample = { .in_suite = true };
    if (event->kind == EVENT_RESULT) {
        sample.result =
            (struct result){ .outcome = event->outcome, .ms = event->ms, .detail = event->detail };
    } else if (event->file) {
        matrix->tests.items[t].file = arena_strdup(matrix->arena, event->file);
        matrix->tests.items[t].line = event->line;
        if (event->test_code)
            LIST_PUSH(matrix->arena, &discovery->test_code, matrix->tests.items[t].file);
    }
    samples_add(engine->samples, t, sample);
}

static struct bitset spare_test_code(struct matrix *matrix, struct strings paths)
{
    struct bitset test_code = bitset_new(matrix->arena, matrix->files.count);
    for (size_t i = 0; i < paths.count; i++) {
        uint32_t file = map_get(&matrix->file_paths, paths.items[i]);
        if (file != NOT_FOUND) {
            bitset_add(test_code, file);
            matrix->files.items[file].mutable = false;
        }
    }
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->origin == ORIGIN_GENERATED && bitset_has(test_code, mutant->edits.items->file))
            mutant_reject(mutant, "it is in test code");
    }
    return test_code;
}

static bool is_any(const struct sample *sample)
{
    (void)sample;
    return true;
}

bool baseline_discover(struct engine *engine, struct error *err)
{
    struct matrix *matrix = engine->matrix;
    engine->samples = ARENA_NEW(engine->arena, struct samples);
    engine->samples->arena = engine->arena;
    struct discovery discovery = { .engine = engine };
    struct trial trial = {
        .whole_suite = true, .seed_step = 1, .observe = observe_discovery, .context = &discovery
    };
    double began_ms = clock_ms();
    if (!trial_run(engine, engine->workers, &trial, err))
        return false;
    engine->suite_ms = engine->startup_ms = clock_ms() - began_ms;
    if (!matrix->tests.count) {
        error_set(err, ERROR_INPUT, "%s found no tests in '%s'", engine->runner->name,
                  engine->suite.project->root);
        return FAIL_HINT(err,
                         "check that the tests run without killrate, and any arguments after --");
    }
    engine->profiles = ARENA_ARRAY(engine->arena, struct profile, matrix->tests.count);
    engine->reach = reach_new(&engine->suite, spare_test_code(matrix, discovery.test_code));

    /* A test that crashed hid those after it. */
    struct trial rest = { .whole_suite = true, .seed_step = 1 };
    for (uint32_t t = 0; t < matrix->tests.count && engine->suite.can.isolate; t++)
        if (!samples_count(engine->samples, t, is_any))
            LIST_PUSH(engine->arena, &rest.tests, t);
    if (rest.tests.count &&
        !clean_runs_run(engine, "clean run", (struct passes){ &rest, 1, 1 }, err))
        return false;

    samples_sum_up(engine->samples, matrix);
    for (size_t t = 0; t < matrix->tests.count && engine->suite.can.isolate; t++)
        engine->startup_ms -= fmax(0, matrix->tests.items[t].cost_ms);
    for (size_t f = 0; f < matrix->fixtures.count; f++)
        engine->startup_ms -= matrix->fixtures.items[f].cost_ms;
    engine->startup_ms = fmax(engine->startup_ms, 0);
    return true;
}

static bool check_some_pass(const struct engine *engine, struct error *err)
{
    const struct matrix *matrix = engine->matrix;
    const struct test *failing = NULL;
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        if (test_stability(test) == STABILITY_STABLE && test->suite.passed + test->alone.passed)
            return true;
        failing = failing || !test->clean_outcome ? failing : test;
    }
    error_set(err, ERROR_UNTRUSTED,
              "no test passes reliably on clean code, so nothing can be measured");
    if (failing)
        error_set(
            err, ERROR_UNTRUSTED,
            "no test passes reliably on clean code, so nothing can be measured:\n  %s: %s%s%s",
            failing->id, outcome_name(failing->clean_outcome), failing->clean_detail ? ": " : "",
            failing->clean_detail ? failing->clean_detail : "");
    return FAIL_HINT(err, failing && failing->clean_outcome == OUTCOME_TIMEOUT
                              ? "raise --timeout"
                              : "make the tests pass without killrate first");
}

bool baseline_repeat(struct engine *engine, struct error *err)
{
    struct ids all = ids_up_to(engine->arena, engine->matrix->tests.count);
    struct passes passes = { 0 };
    clean_runs_add_suite(engine, &passes);
    clean_runs_add_lone(engine, all, &passes);
    if (!clean_runs_run(engine, "clean repeats", passes, err) || !flake_triage(engine, err))
        return false;
    samples_sum_up(engine->samples, engine->matrix);
    if (!check_some_pass(engine, err) || !control_run_check(engine, err))
        return false;
    reach_finish(engine->reach);
    return true;
}
