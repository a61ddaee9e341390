/* Joins the engine, the plan and the store for one measurement on this machine. */
#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "engine/flake_triage.h"
#include "engine/own_command_check.h"
#include "reuse/cache_key.h"
#include "reuse/changed_tests.h"
#include "reuse/environment_key.h"
#include "run/state.h"
#include "store/cache.h"

/* Each result is stored as it comes. What sums them up is written again this rarely. */
enum { LEAST_SAVE_PAUSE_MS = 2000, SAVE_PAUSE_TIMES = 50 };

static bool save_matrix(struct run_state *state, struct error *err)
{
    double began_ms = clock_ms();
    plan_sum_up(state->plan);
    state->matrix->run.wall_ms = began_ms - state->began_ms;
    bool ok = store_save(state->store, state->matrix, err);
    state->next_save_ms =
        clock_ms() + fmax(LEAST_SAVE_PAUSE_MS, SAVE_PAUSE_TIMES * (clock_ms() - began_ms));
    return ok;
}

static bool save_rows(struct run_state *state, bool in_matrix_too, struct error *err)
{
    struct arena *scratch = arena_new();
    struct ids rows = plan_take_unsaved(scratch, state->plan);
    bool ok = true;
    for (size_t i = 0; ok && i < rows.count; i++)
        ok = stored_cells_save(state->stored_cells, rows.items[i], err) &&
             (!in_matrix_too ||
              store_save_mutant(state->store, rows.items[i],
                                &state->matrix->mutants.items[rows.items[i]], err));
    arena_free(scratch);
    return ok;
}

/* A matrix without any result says nothing, so it replaces no other. `task` may be NULL. */
static bool commit(void *context, const struct task *task, struct error *err)
{
    struct run_state *state = context;
    if (!state->store)
        return true;
    state->replaces_matrix |= plan_has_results(state->plan) || plan_is_exact(state->plan);
    bool whole = state->replaces_matrix && (!task || clock_ms() > state->next_save_ms);
    bool ok = store_begin(state->store, err) && stored_runs_save(&state->stored_runs, task, err) &&
              save_rows(state, state->replaces_matrix && !whole, err) &&
              (!whole || save_matrix(state, err));
    return store_end(state->store, ok, err);
}

static void explain_conditions(const struct run_state *state, bool *same)
{
    if (!state->earlier || state->earlier->run.imported || state->fresh)
        return;
    const char *changed = environment_key_compare(state->earlier_arena, &state->earlier->run.inputs,
                                                  &state->matrix->run.inputs);
    *same = !*changed;
    if (*changed)
        progress_note(state->request->progress,
                      "the last run's results do not apply, since this changed: %s", changed);
}

/* What the last run means for this one. */
struct inheritance {
    uint64_t code;  /* its hash of the files, if no test depends on one that changed since; or 0 */
    bool has_cells; /* under keys that outlast an edit */
};

static struct inheritance take_keys(struct run_state *state)
{
    struct reuse_scope scope = run_scope(state, &state->engine.suite);
    struct run_inputs *inputs = &state->matrix->run.inputs;
    const struct matrix *earlier = state->earlier;
    struct inheritance inheritance = { 0 };
    environment_key_take(&scope, inputs);
    explain_conditions(state, &inheritance.has_cells);
    cache_key_follow_copy(&scope);
    inputs->code = cache_key_of_code(&scope);
    if (earlier && cache_key_still_hold(&scope, earlier, state->request->store))
        inheritance.code = earlier->run.inputs.code;
    for (size_t t = 0; earlier && t < earlier->tests.count; t++)
        inheritance.has_cells &= !earlier->tests.items[t].rough;
    arena_reset(state->earlier_arena);
    state->earlier = NULL;
    return inheritance;
}

static bool has_generated(const struct matrix *matrix)
{
    for (size_t m = 0; m < matrix->mutants.count; m++)
        if (matrix->mutants.items[m].origin == ORIGIN_GENERATED)
            return true;
    return false;
}

static bool mark_changes(struct run_state *state, struct plan_goal *goal, struct error *err)
{
    struct matrix *matrix = state->matrix;
    struct reuse_scope scope = run_scope(state, &state->engine.suite);
    struct bitset *changed = ARENA_NEW(matrix->arena, struct bitset);
    *changed = bitset_new(matrix->arena, matrix->mutants.count);
    /* A mutant that no longer applies has no lines, and must still be reported. */
    for (size_t m = 0; m < matrix->mutants.count; m++)
        if (matrix->mutants.items[m].rejection == REJECTION_INVALID ||
            changes_touch_mutant(&state->changes, matrix, &matrix->mutants.items[m]))
            bitset_add(*changed, m);
    goal->changed = changed;
    return changed_tests_mark(&state->changes, &scope, state->runner->languages, err);
}

static bool make_plan(struct run_state *state, double limit_ms, bool may_reuse, struct error *err)
{
    const struct measurement *request = state->request;
    const struct engine *engine = &state->engine;
    struct matrix *matrix = state->matrix;
    struct plan_goal goal = { .quick = settings_flag(request->settings, "quick"),
                              .reference = engine->suite.reference,
                              .only_traces = request->only_traces,
                              .limit_ms = limit_ms,
                              .audit_cells = run_audit_cells(request->settings),
                              .repeats = engine->repeats,
                              .jobs = (uint32_t)engine->jobs,
                              .seed = engine->seed,
                              .switched = engine->suite.switched };
    /* Hand-written mutants meet every test anyway, so their order matters only to a run that stops.
     */
    goal.clean_first =
        matrix->run.since || goal.reference || goal.only_traces ||
        (!goal.quick && (may_reuse || matrix->run.shards || (!limit_ms && !has_generated(matrix))));
    if (matrix->run.since && !mark_changes(state, &goal, err))
        return false;
    if (goal.quick && request->keep_list) {
        struct ids *keep = ARENA_NEW(matrix->arena, struct ids);
        goal.keep = keep;
        if (!request->keep_list(request->context, matrix, keep, err))
            return false;
    }
    state->plan = plan_new(engine->clean, goal);
    return true;
}

static bool start(struct run_state *state, struct error *err)
{
    struct engine *engine = &state->engine;
    struct inheritance inheritance = state->store ? take_keys(state) : (struct inheritance){ 0 };
    struct bytes first_run;
    double suite_ms;
    if (!engine_discover(engine, &first_run, &suite_ms, err))
        return false;
    state->stored_runs = (struct stored_runs){ .store = state->store, .clean = engine->clean };
    if (!state->store)
        clean_take_first(engine->clean, first_run, suite_ms);
    else if (!stored_runs_open(&state->stored_runs, first_run, suite_ms, inheritance.code,
                               state->fresh, err))
        return false;
    if (state->request->checks_own_command && !state->stored_runs.reused &&
        !own_command_check(engine, err))
        return false;
    double limit_ms = state->limit.ms + state->limit.suite_times * engine->clean->suite_ms;
    if (state->limit.suite_times)
        interrupt_after(fmax(1, limit_ms - suite_ms));
    state->stored_cells = stored_cells_new(state->store, run_scope(state, &engine->suite),
                                           state->stored_runs.head.first_identity, state->fresh);
    if (engine->clean->shared_database && engine->jobs > 1)
        progress_warn(state->request->progress,
                      "the tests use the database '%s', so this run has one worker; for more, end "
                      "its name in _$KILLRATE_WORKER, and make one for each worker",
                      engine->clean->shared_database);
    engine->jobs = engine->clean->one_job ? 1 : engine->jobs;
    return make_plan(state, limit_ms, inheritance.has_cells && !state->stored_runs.reused, err);
}

static bool take_step(struct run_state *state, enum plan_answer step, struct error *err)
{
    double began_ms = clock_ms();
    bool exact = plan_is_exact(state->plan);
    /* The dropped cells are gone from the store first, since the run may end here. */
    if (step == PLAN_RESET && !(commit(state, NULL, err) && engine_reset(&state->engine, err)))
        return false;
    if ((step == PLAN_TRIAGE && !flake_triage(&state->engine, err)) ||
        !engine_check_some_pass(&state->engine, err))
        return false;
    if (step == PLAN_REUSE && state->store) {
        reach_describe(state->engine.clean->reach);
        if (!stored_cells_take(state->stored_cells, exact, err))
            return false;
    }
    plan_resume(state->plan, clock_ms() - began_ms);
    return commit(state, NULL, err);
}

bool run_engine(struct run_state *state, struct error *err)
{
    const struct measurement *request = state->request;
    struct engine *engine = &state->engine;
    struct run_facts *run = &state->matrix->run;
    bool ok =
        engine_open(engine, state->runner, state->matrix, request->project, request->settings,
                    (size_t)settings_integer(request->settings, "jobs"), request->progress, err);
    engine->repeats = run->repeats;
    engine->commit = commit;
    engine->commit_context = state;
    run->timed = engine->suite.can.time;
    run->isolated = engine->suite.can.isolate;
    run->jobs = (uint32_t)engine->jobs;
    if (ok && request->only_traces && !abilities_trace(&engine->suite.can))
        return FAIL(err, ERROR_INPUT,
                    "the %s runner cannot trace these tests, so 'gate --since' runs them all",
                    state->runner->name);
    ok = ok && start(state, err);
    for (enum plan_answer answer = PLAN_TASK; ok && answer != PLAN_DONE;)
        ok = engine_follow(engine, state->plan, &answer, err) &&
             (answer == PLAN_DONE || take_step(state, answer, err));
    /* The cause may lie outside all that we hash, so the next run must look again. */
    if (!ok && state->plan && state->store && err->kind == ERROR_UNTRUSTED &&
        !state->replaces_matrix)
        cache_forget_clean_runs(state->store, &(struct error){ 0 });
    return ok && plan_check_state(state->plan, err) &&
           (request->only_traces || plan_check_files_seen(state->plan, err));
}

bool run_save(struct run_state *state, struct error *err)
{
    struct matrix *matrix = state->matrix;
    struct store *store = state->store;
    bool has_results = state->plan && (plan_has_results(state->plan) || plan_is_exact(state->plan));
    if (!has_results && !state->request->only_traces)
        progress_warn(state->request->progress,
                      "the run stopped during the clean repeats, before any mutant was measured%s",
                      state->plan ? "" : "; it needs longer than one run of the suite");
    bool ok = !store || (store_begin(store, err) && (!state->plan || save_rows(state, false, err)));
    if (state->plan) {
        plan_sum_up(state->plan);
        matrix_keep_mutants(matrix, plan_chosen(matrix->arena, state->plan));
    }
    matrix->run.wall_ms = clock_ms() - state->began_ms;
    if (!store)
        return true;
    if (has_results || !matrix->run.serial || matrix->run.shards)
        ok = ok && store_save(store, matrix, err) && cache_prune(store, err);
    return store_end(store, ok, err);
}
