#include "engine/baseline.h"

#include <math.h>

#include "analysis/verdict.h"
#include "base/clock.h"
#include "engine/reach.h"
#include "engine/samples.h"
#include "engine/shortcuts.h"

/* Lone runs are handed out in pieces of about this clean time, and never split further than this.
 */
enum { PIECE_MS = 1000, PIECE_TESTS = 200, ORDER_SEEDS = 3, PROVOCATIONS = 3 };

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

/* One clean trial, whose results become samples. */
struct pass {
    struct engine *engine;
    struct trial trial;
};

static void observe_pass(void *context, const struct event *event)
{
    struct engine *engine = ((struct pass *)context)->engine;
    if (event->kind == EVENT_TEST || event->kind == EVENT_RESULT)
        return;
    uint32_t t = event->test ? map_get(&engine->matrix->test_ids, event->test) : NOT_FOUND;
    pthread_mutex_lock(&engine->lock);
    reach_add(engine->reach, event);
    if (event->kind == EVENT_FIXTURE)
        samples_add_fixture(engine->samples, engine->matrix, event);
    if (t != NOT_FOUND)
        engine->samples->tests.items[t].fingerprint += reach_fingerprint(engine->reach, event);
    for (size_t i = 0; event->kind == EVENT_CONTENDS && i < engine->matrix->tests.count; i++)
        engine->profiles[i].contends |= !event->test || i == t;
    pthread_mutex_unlock(&engine->lock);
}

static bool run_pass(struct engine *engine, struct worker *worker, size_t number, void *context,
                     struct error *err)
{
    struct pass pass = { engine, ((const struct trial *)context)[number] };
    struct trial *trial = &pass.trial;
    trial->observe = observe_pass;
    trial->context = &pass;
    for (size_t i = 0; trial->trace && i < trial->tests.count; i++)
        engine->samples->tests.items[trial->tests.items[i]].fingerprint = 0;
    if (!trial_run(engine, worker, trial, err))
        return false;
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < trial->tests.count; i++) {
        uint32_t t = trial->tests.items[i];
        struct result result = trial->results[i];
        samples_add(engine->samples, t,
                    (struct sample){ result, trial->whole_suite, engine->jobs > 1 });
        if (!trial->whole_suite && result.ms > engine->profiles[t].alone_ms)
            engine->profiles[t].alone_ms = result.ms;
        if (trial->trace && result.outcome == OUTCOME_UNKNOWN)
            reach_doubt(engine->reach, t);
    }
    pthread_mutex_unlock(&engine->lock);
    progress_step(engine->progress);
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
    if (rest.tests.count && !run_pass(engine, engine->workers, 0, &rest, err))
        return false;

    samples_sum_up(engine->samples, matrix);
    for (size_t t = 0; t < matrix->tests.count && engine->suite.can.isolate; t++)
        engine->startup_ms -= fmax(0, matrix->tests.items[t].cost_ms);
    for (size_t f = 0; f < matrix->fixtures.count; f++)
        engine->startup_ms -= matrix->fixtures.items[f].cost_ms;
    engine->startup_ms = fmax(engine->startup_ms, 0);
    return true;
}

struct passes {
    struct trial *items;
    size_t count, capacity;
};

static bool can_trace(const struct abilities *can)
{
    return can->trace_files || can->trace_lines || can->trace_sites;
}

static void add_suite_passes(struct engine *engine, struct passes *passes)
{
    const struct abilities *can = &engine->suite.can;
    bool must_trace = !can->isolate && can_trace(can);
    /* The first pass and the lone one are two of the repeats. */
    for (uint32_t step = 2; step + can->isolate <= engine->repeats || (must_trace && step == 2);
         step++)
        LIST_PUSH(engine->arena, passes,
                  (struct trial){ .tests = ids_up_to(engine->arena, engine->matrix->tests.count),
                                  .whole_suite = true,
                                  .seed_step = step,
                                  .trace = must_trace && step == 2 });
}

/* Pieces end with their file, which a runner may load once for all of its tests. */
static void add_lone_passes(struct engine *engine, struct ids tests, struct passes *passes)
{
    const struct test *all = engine->matrix->tests.items;
    struct trial piece = { .isolation = ISOLATION_COLD, .trace = can_trace(&engine->suite.can) };
    double piece_ms = 0;
    for (size_t i = 0; engine->suite.can.isolate && i < tests.count; i++) {
        const struct test *test = &all[tests.items[i]];
        LIST_PUSH(engine->arena, &piece.tests, tests.items[i]);
        piece_ms += fmax(0, test->cost_ms) + test->setup_ms +
                    (engine->suite.can.shortcuts ? 0 : engine->startup_ms);
        if (i + 1 < tests.count && text_equal(test->file, all[tests.items[i + 1]].file) &&
            piece_ms < PIECE_MS && piece.tests.count < PIECE_TESTS)
            continue;
        LIST_PUSH(engine->arena, passes, piece);
        piece.tests = (struct ids){ 0 };
        piece_ms = 0;
    }
}

static bool run_passes(struct engine *engine, const char *label, struct passes passes,
                       struct error *err)
{
    progress_begin(engine->progress, label, passes.count);
    bool ok = engine_each(engine, passes.count, run_pass, passes.items, err);
    progress_end(engine->progress);
    return ok;
}

static bool is_red(const struct sample *sample)
{
    return outcome_catches(sample->result.outcome);
}

static bool is_crowded_red(const struct sample *sample)
{
    return is_red(sample) && sample->crowded;
}

static bool is_crowded_suite_red(const struct sample *sample)
{
    return is_crowded_red(sample) && sample->in_suite;
}

static bool is_crowded(const struct sample *sample)
{
    return sample->crowded;
}

static bool is_crowded_suite(const struct sample *sample)
{
    return sample->crowded && sample->in_suite;
}

static bool is_quiet_red(const struct sample *sample)
{
    return is_red(sample) && !sample->crowded;
}

static bool is_suite_red(const struct sample *sample)
{
    return is_red(sample) && sample->in_suite;
}

static bool is_lone_red(const struct sample *sample)
{
    return is_red(sample) && !sample->in_suite;
}

static struct ids tests_with(struct engine *engine, struct ids tests,
                             bool (*some)(const struct sample *),
                             bool (*none)(const struct sample *))
{
    struct ids found = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        if (samples_count(engine->samples, tests.items[i], some) &&
            !(none && samples_count(engine->samples, tests.items[i], none)))
            LIST_PUSH(engine->arena, &found, tests.items[i]);
    return found;
}

struct provocation {
    struct ids suspects;
    bool failed;
};

static bool provoke(struct engine *engine, struct worker *worker, size_t number, void *context,
                    struct error *err)
{
    struct provocation *provocation = context;
    /* In turn only the suspects, which then overlap most, and the whole suite. */
    struct ids all = ids_up_to(worker->scratch, engine->matrix->tests.count);
    bool whole = !engine->suite.can.isolate || number / engine->jobs % 2;
    struct trial trial = { .tests = whole ? all : provocation->suspects,
                           .whole_suite = whole,
                           .isolation = whole ? ISOLATION_SHARED : ISOLATION_COLD,
                           .seed_step = whole };
    if (!trial_run(engine, worker, &trial, err))
        return false;
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < trial.tests.count; i++)
        provocation->failed |= outcome_catches(trial.results[i].outcome) &&
                               ids_contain(provocation->suspects, trial.tests.items[i]);
    pthread_mutex_unlock(&engine->lock);
    return true;
}

/* Tests that failed only beside another worker are repeated with one job. If they pass then, and
 * fail again with several, the workers are to blame. Otherwise the failures stand. */
static bool check_crowding(struct engine *engine, struct ids tests, struct error *err)
{
    struct ids suspects = tests_with(engine, tests, is_crowded_red, is_quiet_red);
    if (!suspects.count)
        return true;
    struct passes passes = { 0 };
    bool redo_suite = tests_with(engine, suspects, is_crowded_suite_red, NULL).count > 0;
    if (redo_suite)
        add_suite_passes(engine, &passes);
    add_lone_passes(engine, suspects, &passes);
    size_t jobs = engine->jobs;
    engine->jobs = 1;
    bool ok = run_passes(engine, "clean repeats with one job", passes, err);
    engine->jobs = jobs;

    struct provocation provocation = { tests_with(engine, suspects, is_crowded_red, is_quiet_red),
                                       false };
    if (ok && provocation.suspects.count)
        ok = engine_each(engine, jobs * 2 * PROVOCATIONS, provoke, &provocation, err);
    if (provocation.failed) {
        progress_warn(engine->progress,
                      "'%s' fails only beside another worker, so this run drops to one job; tests "
                      "can tell workers apart by KILLRATE_WORKER",
                      engine->matrix->tests.items[provocation.suspects.items[0]].id);
        engine->jobs = 1;
    }
    for (uint32_t t = 0; t < engine->matrix->tests.count; t++) {
        bool suspect = ids_contain(suspects, t);
        if (ids_contain(provocation.suspects, t) && !provocation.failed)
            continue;
        if (redo_suite || suspect)
            samples_drop(engine->samples, t,
                         !suspect     ? is_crowded_suite
                         : redo_suite ? is_crowded
                                      : is_crowded_red);
    }
    return ok;
}

static bool try_clean(struct engine *engine, struct worker *worker, uint32_t t, struct trial trial,
                      struct result *result, struct error *err)
{
    trial.tests = (struct ids){ &t, 1, 1 };
    bool ok = trial_run(engine, worker, &trial, err);
    *result = trial.results[0];
    return ok;
}

static void add_lone_sample(struct engine *engine, uint32_t t, struct result result)
{
    pthread_mutex_lock(&engine->lock);
    samples_add(engine->samples, t, (struct sample){ .result = result });
    pthread_mutex_unlock(&engine->lock);
}

/* A test that passes in the suite but failed alone is flaky, depends on the order, or was upset by
 * our tracing or shortcuts. */
static bool explain_lone_failure(struct engine *engine, struct worker *worker, size_t number,
                                 void *context, struct error *err)
{
    uint32_t t = ((const struct ids *)context)->items[number];
    bool traced = can_trace(&engine->suite.can);
    const struct trial ladder[] = { { .isolation = ISOLATION_COLD, .trace = traced },
                                    { .isolation = ISOLATION_COLD },
                                    { .isolation = ISOLATION_FRESH } };
    struct result result = { .outcome = OUTCOME_FAIL };
    size_t rung = 0, rungs = traced || engine->suite.can.shortcuts ? COUNT_OF(ladder) : 0;
    for (; rung < rungs && outcome_catches(result.outcome); rung++)
        if (!try_clean(engine, worker, t, ladder[rung], &result, err))
            return false;
    if (result.outcome == OUTCOME_PASS && rung > 1) {
        pthread_mutex_lock(&engine->lock);
        samples_drop(engine->samples, t, is_lone_red);
        reach_doubt(engine->reach, t);
        engine->profiles[t].least = ladder[rung - 1].isolation;
        pthread_mutex_unlock(&engine->lock);
    }
    for (uint32_t step = 1; step <= ORDER_SEEDS && outcome_catches(result.outcome); step++)
        if (!try_clean(engine, worker, t,
                       (struct trial){ .isolation = ISOLATION_FRESH, .seed_step = step }, &result,
                       err))
            return false;
    if (!outcome_catches(result.outcome))
        add_lone_sample(engine, t, result);
    return true;
}

/* Most tests that fail only alone need what other tests do. One process with no shortcut, no other
 * worker and the seed that they passed with shows that for all of them at once. */
static bool find_dependent(struct engine *engine, struct ids all, struct bitset dependent,
                           struct error *err)
{
    struct trial trial = { .tests = tests_with(engine, all, is_lone_red, is_suite_red),
                           .whole_suite = true,
                           .seed_step = 1 };
    if (trial.tests.count < 2)
        return true;
    if (!trial_run(engine, engine->workers, &trial, err))
        return false;
    for (size_t i = 0; i < trial.tests.count; i++)
        if (outcome_catches(trial.results[i].outcome))
            bitset_add(dependent, trial.tests.items[i]);
    return true;
}

static bool check_some_pass(const struct engine *engine, struct error *err)
{
    const struct matrix *matrix = engine->matrix;
    const struct test *failing = NULL;
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        if (test_conduct(test) == CONDUCT_STABLE && test->suite.passed + test->alone.passed)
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
    add_suite_passes(engine, &passes);
    add_lone_passes(engine, all, &passes);
    struct bitset dependent = bitset_new(engine->arena, all.count);
    if (!run_passes(engine, "clean repeats", passes, err) ||
        !find_dependent(engine, all, dependent, err))
        return false;
    struct ids others = { 0 };
    for (uint32_t t = 0; t < all.count; t++)
        if (!bitset_has(dependent, t))
            LIST_PUSH(engine->arena, &others, t);
    if (!check_crowding(engine, others, err))
        return false;
    struct ids unexplained = tests_with(engine, others, is_lone_red, is_suite_red);
    if (!engine_each(engine, unexplained.count, explain_lone_failure, &unexplained, err))
        return false;
    samples_sum_up(engine->samples, engine->matrix);
    if (!check_some_pass(engine, err) || !shortcuts_check(engine, err))
        return false;
    reach_finish(engine->reach);
    return true;
}
