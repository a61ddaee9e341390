#include "run/rerun.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "engine/trial.h"

/* The clean repeats of a measurement use the first few seeds. */
enum { RERUN_SEED_STEP = 100 };

void rerun_declare(struct arena *arena, struct settings *settings)
{
    runners_declare(arena, settings);
    settings_declare_some(arena, settings, engine_options, "timeout|memory");
}

/* Keeps the order. */
static void drop_repeats(struct arena *arena, struct strings *list)
{
    struct map seen = { 0 };
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (map_get(&seen, list->items[i]) == NOT_FOUND)
            list->items[kept++] = list->items[i];
        map_put(arena, &seen, list->items[i], 0);
    }
    list->count = kept;
}

bool rerun_gate(struct arena *arena, const struct rerun *rerun, const struct gate_request *request,
                struct gate_result *result, struct error *err)
{
    struct temp_root temp_root = { 0 };
    struct suite suite = { .arena = arena,
                           .project = rerun->project,
                           .settings = rerun->settings,
                           .progress = rerun->progress,
                           .temp_root = &temp_root };
    *result = (struct gate_result){ .green = true };
    interrupt_watch();
    bool ok = temp_root_open(arena, rerun->project, &temp_root, err);
    if (ok) {
        ok = rerun->runner->start(rerun->runner, &suite, err) &&
             rerun->runner->gate(&suite, request, result, err);
        if (rerun->runner->stop)
            rerun->runner->stop(&suite);
    }
    temp_root_close(&temp_root);
    result->green &= ok;
    drop_repeats(arena, &result->tests);
    strings_sort(&result->left_out);
    strings_sort(&result->unloaded);
    strings_sort(&result->failed);
    return ok && interrupt_check(err);
}

static bool tally_results(struct arena *arena, const struct trial *trial, const uint32_t *asked_as,
                          struct reruns *reruns)
{
    bool hope = false;
    for (size_t i = 0; i < trial->tests.count; i++) {
        struct result result = trial->results[i];
        if (asked_as[trial->tests.items[i]] == NOT_FOUND)
            continue;
        struct rerun_result *sum = &reruns->results[asked_as[trial->tests.items[i]]];
        sum->tally.passed += result.outcome == OUTCOME_PASS;
        sum->tally.skipped += result.outcome == OUTCOME_SKIP;
        sum->tally.failed += outcome_catches(result.outcome);
        if (outcome_catches(result.outcome) && !sum->detail)
            sum->detail = arena_strdup(arena, result.detail);
        hope |= !sum->tally.failed;
    }
    return hope;
}

static bool repeat(struct engine *engine, struct reruns *reruns, struct error *err)
{
    struct arena *arena = engine->arena;
    const struct matrix *matrix = engine->matrix;
    bool isolate = engine->suite.can.isolate;
    uint32_t *asked_as = ARENA_ARRAY(arena, uint32_t, matrix->tests.count);
    for (size_t t = 0; t < matrix->tests.count; t++)
        asked_as[t] = NOT_FOUND;
    for (uint32_t i = 0; i < reruns->tests.count; i++) {
        uint32_t t = map_get(&matrix->test_ids, reruns->tests.items[i]);
        if (t == NOT_FOUND)
            continue;
        const struct test *test = &matrix->tests.items[t];
        reruns->results[i] = (struct rerun_result){ .found = true,
                                                    .failed_in_suite = test->suite.failed > 0,
                                                    .detail = test->clean_detail };
        asked_as[t] = i;
    }
    struct trial trial = { .whole_suite = !reruns->fresh || !isolate,
                           .isolation =
                               reruns->fresh && isolate ? ISOLATION_FRESH : ISOLATION_SHARED };
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (asked_as[t] != NOT_FOUND || !isolate)
            LIST_PUSH(arena, &trial.tests, t);
    bool ok = true, hope = trial.tests.count > 0;
    progress_begin(engine->progress, "clean runs", reruns->times);
    for (uint32_t time = 0; ok && hope && time < reruns->times; time++) {
        double began_ms = clock_ms();
        trial.seed_step = reruns->timing ? FIRST_SEED_STEP : RERUN_SEED_STEP + time;
        ok = trial_run(engine, engine->workers, &trial, err);
        reruns->wall_ms = clock_ms() - began_ms;
        hope = ok && tally_results(arena, &trial, asked_as, reruns);
        arena_reset(engine->workers->scratch);
        progress_step(engine->progress);
    }
    progress_end(engine->progress);
    return ok;
}

bool rerun_tests(struct arena *arena, const struct rerun *rerun, struct reruns *reruns,
                 struct error *err)
{
    struct engine engine = { 0 };
    struct bytes events;
    reruns->results = ARENA_ARRAY(arena, struct rerun_result, reruns->tests.count);
    bool ok = engine_open(&engine, rerun->runner, matrix_new(arena), rerun->project,
                          rerun->settings, 1, rerun->progress, err) &&
              engine_prepare(&engine, err) &&
              (engine.suite.can.isolate || !reruns->timing ||
               FAIL(err, ERROR_INPUT, "the %s runner can only run the whole suite here",
                    rerun->runner->name)) &&
              engine_discover(&engine, false, &events, &reruns->suite_ms, err);
    if (ok)
        clean_take_first(engine.clean, events, reruns->suite_ms);
    ok = ok && repeat(&engine, reruns, err);
    engine_close(&engine);
    return ok;
}
