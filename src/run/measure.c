#include "run/measure.h"

#include <math.h>
#include <time.h>

#include "base/clock.h"
#include "base/duration.h"
#include "base/interrupt.h"
#include "base/machine.h"
#include "corpus/corpus.h"
#include "reuse/cache_key.h"
#include "reuse/environment_key.h"
#include "reuse/real_changes.h"
#include "run/cluster/cluster.h"
#include "run/cluster/shard.h"
#include "run/state.h"

/* Stability and cost come from the first shard. The others need only reach and time limits. */
enum { LATER_SHARD_REPEATS = 2 };

static const struct option options[] = {
    { .name = "quick",
      .help = "run only the cells that decide; for verdicts, at most ten times the suite's time" },
    { .name = "since",
      .kind = OPTION_TEXT,
      .value = "REF",
      .help = "measure only changed lines, and new or changed tests" },
    { .name = "fresh", .help = "measure everything, and reuse nothing" },
    { .name = "max-time",
      .kind = OPTION_TEXT,
      .value = "TIME",
      .help = "stop after 90s, 20m, or 10x the suite's time; the same command then goes on" },
    { 0 },
};

void measure_declare(struct arena *arena, struct settings *settings)
{
    runners_declare(arena, settings);
    corpus_declare(arena, settings);
    settings_declare(arena, settings, engine_options);
    settings_declare(arena, settings, options);
    settings_declare(arena, settings, environment_key_options);
    settings_declare(arena, settings, shard_options);
    cluster_declare(arena, settings);
}

void measure_declare_tracing(struct arena *arena, struct settings *settings)
{
    runners_declare(arena, settings);
    settings_declare_some(arena, settings, engine_options, "jobs|timeout|memory");
}

static bool read_limit(const char *text, struct time_limit *limit, struct error *err)
{
    if (!text)
        return true;
    /* fmax passes over a NAN. */
    *limit = (struct time_limit){ fmax(0, fmax(duration_ms(text), 1e3 * duration_number(text, ""))),
                                  fmax(0, duration_number(text, "x")) };
    if ((limit->ms > 0 && limit->ms < 1e12) || (limit->suite_times > 0 && limit->suite_times < 1e6))
        return true;
    error_set(err, ERROR_INPUT, "--max-time cannot be '%s'", text);
    return FAIL_HINT(err,
                     "give a time such as 90s, 20m or 1h30m, or runs of the suite such as 10x");
}

long long run_audit_cells(const struct settings *settings)
{
    if (text_equal(settings_text(settings, "engine"), "reference"))
        return 0;
    return settings_given(settings, "audit") ? settings_integer(settings, "audit") : -1;
}

static bool gather(struct run_state *state, struct error *err)
{
    const struct measurement *request = state->request;
    struct matrix *matrix = state->matrix;
    struct run_facts *run = &matrix->run;
    struct corpus corpus = { .matrix = matrix,
                             .project = request->project,
                             .settings = request->settings,
                             .progress = request->progress,
                             .languages = state->runner->languages };
    run->since = settings_text(request->settings, "since");
    corpus.changes = run->since ? &state->changes : NULL;
    if (!shard_read(request->settings, run, err) ||
        (run->since &&
         !real_changes_since(matrix->arena, request->project, run->since, &state->changes, err)) ||
        !corpus_gather(&corpus, err) || !corpus_choose(&corpus, err))
        return false;
    run->narrowed |= run->since != NULL;
    run->inputs.corpus = hash_text(state->changes.base, cache_key_of_corpus(matrix));
    shard_cut(matrix);
    return true;
}

static bool open_store(struct run_state *state, struct error *err)
{
    const char *path = state->request->store;
    if (path && (!store_open(path, &state->store, err) ||
                 !store_read(state->earlier_arena, state->store, &state->earlier, err)))
        return false;
    state->matrix->run.serial = state->earlier ? state->earlier->run.serial + 1 : 0;
    store_disconnect(state->store);
    return true;
}

static void note_facts(struct run_state *state)
{
    const struct settings *settings = state->request->settings;
    struct arena *arena = state->matrix->arena;
    struct run_facts *run = &state->matrix->run;
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%FT%TZ", gmtime(&now));
    run->runner = state->runner->name;
    run->engine = settings_text(settings, "engine");
    run->machine = machine_describe(arena);
    run->started = arena_strdup(arena, started);
    run->seed = (uint32_t)settings_integer(settings, "seed");
    run->repeats =
        state->request->only_traces ? 1 : (uint32_t)settings_integer(settings, "repeats");
    if (run->shard > 1 && run->repeats > LATER_SHARD_REPEATS)
        run->repeats = LATER_SHARD_REPEATS;
    run->budget_ms = settings_number(settings, "budget-ms");
    run->left_out = state->matrix->left_out.count && !state->request->project->bench;
    run->bench = state->request->project->bench;
}

struct reuse_scope run_scope(const struct run_state *state, const struct suite *suite)
{
    return (struct reuse_scope){ .project = suite->project,
                                 .settings = suite->settings,
                                 .matrix = suite->matrix,
                                 .runner = state->runner->name,
                                 .languages = state->runner->languages,
                                 .runner_options = state->runner->options,
                                 .can = suite->can,
                                 .tools = suite->environment,
                                 .code = state->code,
                                 .unlinked = suite->unlinked,
                                 .store = state->request->store,
                                 .pristine = suite->temp_root ? suite->temp_root->pristine : NULL };
}

/* Starts the runner only to learn its tools, which spares the copies and builds of an engine. */
static bool probe_conditions(struct run_state *state, struct suite *suite, struct error *err)
{
    struct temp_root temp_root = { 0 };
    suite->temp_root = &temp_root;
    bool ok = temp_root_open(suite->arena, suite->project, &temp_root, err);
    if (ok) {
        ok = state->runner->start(state->runner, suite, err);
        struct reuse_scope scope = run_scope(state, suite);
        if (ok)
            environment_key_take(&scope, &state->matrix->run.inputs);
        if (state->runner->stop)
            state->runner->stop(suite);
    }
    temp_root_close(&temp_root);
    suite->temp_root = NULL;
    return ok;
}

/* Whether the stored matrix is the very one that this run would make. */
static bool check_earlier(struct run_state *state, bool *stands, struct error *err)
{
    const struct measurement *request = state->request;
    if (!state->earlier || state->fresh || request->admitting || run_audit_cells(request->settings))
        return true;
    struct suite suite = { .arena = state->matrix->arena,
                           .project = request->project,
                           .settings = request->settings,
                           .matrix = state->matrix };
    struct reuse_scope scope = run_scope(state, &suite);
    const struct run_facts *was = &state->earlier->run, *now = &state->matrix->run;
    if (!was->finished || was->inputs.code != cache_key_of_code(&scope) ||
        was->inputs.corpus != now->inputs.corpus || was->shard != now->shard ||
        was->shards != now->shards || !text_equal(was->machine, now->machine))
        return true;
    bool ok = probe_conditions(state, &suite, err);
    *stands = ok && was->inputs.options == now->inputs.options &&
              was->inputs.environment == now->inputs.environment;
    return ok;
}

static bool adopt_earlier(struct run_state *state, struct error *err)
{
    struct matrix *matrix = state->earlier;
    struct run_facts *run = &matrix->run, now = state->matrix->run;
    arena_adopt(state->matrix->arena, state->earlier_arena);
    state->earlier_arena = NULL;
    state->matrix = matrix;
    for (size_t m = 0; m < matrix->mutants.count; m++)
        matrix->mutants.items[m].row.reused = !matrix->mutants.items[m].rejection;
    run->reused += run->measured;
    run->measured = run->audited = run->audit_disagreed = 0;
    run->since = now.since;
    run->started = now.started;
    run->serial = now.serial;
    run->budget_ms = now.budget_ms;
    run->wall_ms = clock_ms() - state->began_ms;
    return store_save(state->store, matrix, err);
}

static bool run_here(struct run_state *state, struct error *err)
{
    interrupt_watch();
    if (state->limit.ms)
        interrupt_after(fmax(1, state->began_ms + state->limit.ms - clock_ms()));
    bool stands = false;
    bool ok = check_earlier(state, &stands, err) && (stands || run_engine(state, err));
    if (state->limit.ms || state->limit.suite_times) {
        interrupt_after(0);
        if (interrupt_take())
            ok = FAIL(err, ERROR_INTERRUPTED, "interrupted");
        else if (!ok && err->kind == ERROR_INTERRUPTED)
            ok = true;
    }
    if (ok)
        return stands ? adopt_earlier(state, err) : run_save(state, err);
    if (err->kind == ERROR_INTERRUPTED && state->store && state->plan &&
        run_save(state, &(struct error){ 0 }))
        error_hint(err, "the results so far are stored; the same command goes on%s",
                   state->fresh ? " if you leave out --fresh" : "");
    return false;
}

static bool run_elsewhere(struct run_state *state, struct error *err)
{
    struct settings declared = { 0 };
    measure_declare(state->earlier_arena, &declared);
    struct cluster_request request = { .measurement = state->request,
                                       .declared = &declared,
                                       .store = state->store,
                                       .base = state->changes.base,
                                       .began_ms = state->began_ms,
                                       .limit_ms = state->limit.ms };
    return cluster_measure(&request, &state->matrix, err);
}

bool measure(struct arena *arena, const struct measurement *request, struct matrix **matrix,
             struct error *err)
{
    struct run_state state = { .request = request,
                               .runner = request->runner,
                               .matrix = matrix_new(arena),
                               .earlier_arena = arena_new(),
                               .began_ms = clock_ms(),
                               .fresh = settings_flag(request->settings, "fresh") };
    bool ok =
        read_limit(settings_text(request->settings, "max-time"), &state.limit, err) &&
        (state.runner || runner_choose(request->project, request->settings, &state.runner, err)) &&
        gather(&state, err) && open_store(&state, err);
    if (ok) {
        note_facts(&state);
        bool away = state.store && !request->admitting && !state.matrix->run.shards &&
                    cluster_is_wanted(request->settings);
        ok = away ? run_elsewhere(&state, err) : run_here(&state, err);
    }
    code_files_close(state.code);
    engine_close(&state.engine);
    store_close(state.store);
    arena_free(state.earlier_arena);
    *matrix = state.matrix;
    return ok;
}
