#include "engine/measure.h"

#include <time.h>

#include "base/clock.h"
#include "base/machine.h"
#include "base/rng.h"
#include "corpus/corpus.h"
#include "engine/audit.h"
#include "engine/baseline.h"
#include "engine/confirm.h"
#include "engine/estimate.h"
#include "engine/row.h"
#include "store/store.h"

#define AUDIT_SHARE 0.1

struct course {
    struct engine engine;
    struct store *store;
    struct ids mutants, tests; /* the plan */
};

void measure_declare(struct arena *arena, struct settings *settings)
{
    runners_declare(arena, settings);
    corpus_declare(arena, settings);
    settings_declare(arena, settings, engine_options);
}

static bool commit_row(void *context, uint32_t mutant, struct error *err)
{
    struct course *course = context;
    return !course->store || store_save_mutant(course->store, course->engine.matrix, mutant, err);
}

static bool save(struct course *course, struct error *err)
{
    return !course->store || store_save(course->store, course->engine.matrix, err);
}

static bool measure_row(struct engine *engine, struct worker *worker, size_t number, void *context,
                        struct error *err)
{
    const struct course *course = context;
    uint32_t m = course->mutants.items[number];
    struct ids tests = row_plan(worker->scratch, engine, m, course->tests);
    bool ok = row_measure(engine, worker, m, tests, ISOLATION_SHARED, err) &&
              engine_commit(engine, m, err);
    progress_step(engine->progress);
    return ok;
}

static bool measure_rows(struct course *course, struct error *err)
{
    struct engine *engine = &course->engine;
    struct matrix *matrix = engine->matrix;
    course->tests = engine_sound_tests(matrix->arena, engine);
    for (uint32_t m = 0; m < matrix->mutants.count; m++)
        if (!matrix->mutants.items[m].defect)
            LIST_PUSH(matrix->arena, &course->mutants, m);
    rng_shuffle(&(struct rng){ engine->seed }, course->mutants);
    progress_begin(engine->progress, "mutants", course->mutants.count);
    bool ok = engine_each(engine, course->mutants.count, measure_row, course, err);
    progress_end(engine->progress);
    matrix->run.measured = (uint32_t)course->mutants.count;
    return ok;
}

static void note_facts(const struct engine *engine, const struct measurement *request)
{
    struct run_facts *run = &engine->matrix->run;
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%FT%TZ", gmtime(&now));
    run->runner = engine->runner->name;
    run->engine = engine->suite.reference ? "reference" : "fast";
    run->machine = machine_describe(engine->arena);
    run->started = arena_strdup(engine->arena, started);
    run->seed = engine->seed;
    run->repeats = engine->repeats;
    run->budget_ms = settings_number(request->settings, "budget-ms");
    run->bench = request->project->bench;
    run->timed = engine->suite.can.time;
    run->isolated = engine->suite.can.isolate;
}

static bool run_course(struct course *course, const struct measurement *request, double began_ms,
                       struct error *err)
{
    struct engine *engine = &course->engine;
    struct run_facts *run = &engine->matrix->run;
    engine->commit = commit_row;
    engine->commit_context = course;
    if (!baseline_discover(engine, err))
        return false;
    note_facts(engine, request);
    estimate_announce(engine);
    if (!baseline_repeat(engine, err))
        return false;
    run->jobs = (uint32_t)engine->jobs;
    long long audit_cells = settings_given(request->settings, "audit")
                                ? settings_integer(request->settings, "audit")
                                : -1;
    if (!save(course, err) || !measure_rows(course, err) || !confirm_rare_kills(engine, err) ||
        !confirm_files_seen(engine, err) ||
        !audit_run(engine, audit_cells, (clock_ms() - began_ms) * AUDIT_SHARE, err))
        return false;
    run->wall_ms = clock_ms() - began_ms;
    run->finished = true;
    return save(course, err);
}

bool measure(struct arena *arena, const struct measurement *request, struct matrix **matrix,
             struct error *err)
{
    double began_ms = clock_ms();
    const struct runner *runner = request->runner;
    if (!runner && !runner_choose(request->project, request->settings, &runner, err))
        return false;
    *matrix = matrix_new(arena);
    struct corpus corpus = { .matrix = *matrix,
                             .project = request->project,
                             .settings = request->settings,
                             .progress = request->progress,
                             .languages = runner->languages };
    struct course course = { 0 };
    bool ok = corpus_gather(&corpus, err) && corpus_choose(&corpus, err) &&
              (!request->store || store_open(request->store, &course.store, err)) &&
              engine_open(&course.engine, runner, *matrix, request->project, request->settings,
                          request->progress, err) &&
              run_course(&course, request, began_ms, err);
    engine_close(&course.engine);
    store_close(course.store);
    return ok;
}
