/* Joins the engine, the plan and the store for one measurement on this machine. */
#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "engine/flake_triage.h"
#include "engine/own_command_check.h"
#include "reuse/build_key.h"
#include "reuse/cache_key.h"
#include "reuse/changed_tests.h"
#include "reuse/environment_key.h"
#include "reuse/test_key.h"
#include "run/state.h"
#include "run/unmutated_checks.h"
#include "store/cache.h"

/* Each result is stored as it comes. What sums them up is written again this rarely. */
enum { LEAST_SAVE_PAUSE_MS = 2000, SAVE_PAUSE_TIMES = 150 };

/* The plan of `admit` ends itself this far into --max-time, and so can sum up. */
#define LIMIT_SHARE 0.8
/* The project's command is slower the first time in a copy, and a JVM compiles on other threads,
 * whose time no task accounts for. */
#define OWN_COMMAND_SHARE 0.85
/* Builds count against a quick run's budget, but must leave some of it. */
#define MOST_BUILD_SUITE_TIMES 2

static void sum_up(struct run_state *state)
{
    plan_sum_up(state->plan);
    unmutated_checks_mark(state->matrix, state->code, &state->test_sources);
}

static bool save_matrix(struct run_state *state, struct error *err)
{
    double began_ms = clock_ms();
    sum_up(state);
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

/* An audit or a run in order changes a cell only by making it unknown first. */
static void note_runs(struct run_state *state, const struct task *task)
{
    const struct row *row = &state->matrix->mutants.items[task->mutant].row;
    bool gives_cells = task->kind == TASK_CELLS || task->kind == TASK_CONFIRM;
    for (size_t i = 0; i < task->tests.count; i++) {
        const struct result *result = &task->results[i];
        uint32_t t = task->tests.items[i];
        if (row_has(row, t) && !result->searched &&
            (gives_cells || row_outcome(row, t) == OUTCOME_UNKNOWN))
            stored_cells_note_run(state->stored_cells, task->mutant, t,
                                  gives_cells && result->watched ? &result->entered : NULL);
    }
}

/* The few cells that `admit` needs are kept for reuse, but would make a poor ranking. */
static bool keeps_stored_ranking(const struct run_state *state)
{
    const struct admitting *admitting = state->request->admitting;
    return admitting && admitting->has_stored_ranking && !state->matrix->run.finished;
}

/* A matrix without any result says nothing, so it replaces no other. `task` may be NULL. */
static bool commit(void *context, const struct task *task, struct error *err)
{
    struct run_state *state = context;
    if (!state->store)
        return true;
    if (task && task_is_on_mutant(task))
        note_runs(state, task);
    state->replaces_matrix |= !keeps_stored_ranking(state) &&
                              (plan_has_results(state->plan) || plan_is_exact(state->plan));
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

/* Returns whether the last run has cells under keys that outlast an edit. */
static bool take_keys(struct run_state *state, struct last_run *last)
{
    struct reuse_scope scope = run_scope(state, &state->engine.suite);
    struct run_inputs *inputs = &state->matrix->run.inputs;
    const struct matrix *earlier = state->earlier;
    bool has_cells = false;
    explain_conditions(state, &has_cells);
    cache_key_follow_copy(&scope);
    inputs->code = cache_key_of_code(&scope);
    if (earlier && cache_key_differs_harmlessly(&scope, earlier))
        last->code = earlier->run.inputs.code;
    for (size_t t = 0; earlier && t < earlier->tests.count; t++)
        has_cells &= !earlier->tests.items[t].rough;
    if (!has_cells)
        return false;
    last->matrix = earlier;
    last->moves = line_moves_new(scope.code, earlier);
    last->unchanged = test_keys_unchanged(state->earlier_arena, &scope, earlier, last->moves);
    return true;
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
    return changed_tests_mark(&state->changes, &scope, err);
}

/* `check` is what the project's own command took. */
static bool make_plan(struct run_state *state, double limit_ms, struct limit check, bool may_reuse,
                      struct error *err)
{
    const struct measurement *request = state->request;
    struct engine *engine = &state->engine;
    struct matrix *matrix = state->matrix;
    struct plan_goal goal = { .quick =
                                  settings_flag(request->settings, "quick") && !request->admitting,
                              .reference = engine->suite.reference,
                              .only_traces = request->only_traces,
                              .limit_ms = limit_ms,
                              .spent_ms = check.wall_ms + clock_thread_cpu_ms(),
                              .prepare_ms = engine->prepare_ms,
                              .build_ms = engine->build_ms,
                              .audit_cells = run_audit_cells(request->settings),
                              .repeats = engine->repeats,
                              .jobs = (uint32_t)engine->jobs,
                              .seed = engine->seed,
                              .switched = engine->suite.switched };
    /* Such a runner has built its programs, and will end by running each red test on clean code. */
    if (goal.quick && engine->suite.can.keeps_apart)
        goal.spent_ms =
            engine->clean->suite_ms + fmin(goal.spent_ms + engine->prepare_ms,
                                           MOST_BUILD_SUITE_TIMES * engine->clean->suite_ms);
    /* A build tool may cost far more than its tests. Then a suite-time is its CPU, and the builds
     * count against the budget too. */
    if (goal.quick && check.cpu_ms > engine->clean->suite_ms) {
        goal.own_command_ms = OWN_COMMAND_SHARE * check.cpu_ms;
        goal.spent_ms = clock_cpu_ms() - engine->clean->first_run_ms;
    }
    if (goal.quick && abilities_fork(&engine->suite.can)) {
        engine->planned_cpu_ms = process_all_cpu_ms();
        goal.cpu_share = fmin(1, engine->planned_cpu_ms / (clock_ms() - state->began_ms));
    }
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
    if (request->admitting) {
        struct reuse_scope scope = run_scope(state, &engine->suite);
        double other_ms = clock_ms() - state->began_ms - engine->clean->first_run_ms;
        goal.admission = &request->admitting->goal;
        if (!admitting_aim(request->admitting, &scope, engine->clean->suite_ms, other_ms,
                           LIMIT_SHARE * limit_ms * goal.jobs, err))
            return false;
    }
    state->plan = plan_new(engine->clean, goal);
    return true;
}

/* Gives the engine the first run, and what the store has of the others. */
static bool take_clean_runs(struct run_state *state, struct bytes first_run, double suite_ms,
                            bool *has_cells, struct error *err)
{
    struct engine *engine = &state->engine;
    struct last_run last = { 0 };
    struct reuse_scope scope = run_scope(state, &engine->suite);
    scope.code = state->code = code_files_open(
        state->matrix, cache_key_copy_root(state->earlier_arena, &scope), scope.languages);
    state->stored_runs = (struct stored_runs){ .store = state->store, .clean = engine->clean };
    if (!state->store) {
        clean_take_first(engine->clean, first_run, suite_ms);
        return true;
    }
    *has_cells = take_keys(state, &last);
    const uint64_t *row_keys = cache_keys_of_rows(state->matrix->arena, &scope);
    bool ok = stored_runs_open(&state->stored_runs, first_run, suite_ms, &last, row_keys,
                               engine->suite.switched, state->fresh, err);
    state->stored_cells = stored_cells_new(state->store, scope, row_keys,
                                           state->stored_runs.head.first_identity, state->fresh);
    arena_reset(state->earlier_arena);
    state->earlier = NULL;
    return ok;
}

static bool take_first_trace(struct run_state *state, struct bytes first_run, struct error *err)
{
    clean_take_first_trace(state->engine.clean, first_run);
    struct task task = { .kind = TASK_SUITE, .trace = true, .events = first_run };
    return !state->store || store_end(state->store,
                                      store_begin(state->store, err) &&
                                          stored_runs_save(&state->stored_runs, &task, err),
                                      err);
}

static bool start(struct run_state *state, struct error *err)
{
    struct engine *engine = &state->engine;
    struct bytes first_run;
    double suite_ms;
    const struct admitting *admitting = state->request->admitting;
    /* A run of the suite is much of what `admit` and --quick may spend, so one serves for both. A
     * runner that keeps files loaded has other work for its first run. */
    bool is_quick = !admitting && settings_flag(state->request->settings, "quick");
    bool has_cells = false,
         traced = engine->suite.can.trace_suite &&
                  (is_quick ? !engine->suite.can.keeps_files && !engine->suite.reference
                            : admitting && !state->earlier);
    if (!engine_discover(engine, traced, &first_run, &suite_ms, err) ||
        !take_clean_runs(state, first_run, suite_ms, &has_cells, err) ||
        (traced && !state->stored_runs.reused && !take_first_trace(state, first_run, err)))
        return false;
    if (admitting && admitting->background)
        engine->clean->suite_ms = admitting->background->run.suite_ms;
    /* A second worker would first have to load all that the first has. */
    if (admitting && engine->suite.can.shortcuts && engine->clean->suite_ms >= SLOW_SUITE_MS &&
        !settings_given(state->request->settings, "jobs"))
        engine->jobs = 1;
    struct limit check = { -clock_cpu_ms(), -clock_ms() };
    if (state->request->checks_own_command && !state->stored_runs.reused &&
        !own_command_check(engine, err))
        return false;
    check = (struct limit){ check.cpu_ms + clock_cpu_ms(), check.wall_ms + clock_ms() };
    double limit_ms = state->limit.ms + state->limit.suite_times * engine->clean->suite_ms;
    if (state->limit.suite_times)
        interrupt_after(fmax(1, limit_ms - suite_ms));
    if (engine->clean->shared_database && engine->jobs > 1)
        progress_warn(state->request->progress,
                      "the tests use the database '%s', so this run has one worker; for more, end "
                      "its name in _$KILLRATE_WORKER, and make one for each worker",
                      engine->clean->shared_database);
    engine->jobs = engine->clean->one_job ? 1 : engine->jobs;
    return make_plan(state, limit_ms, check, has_cells && !state->stored_runs.reused, err);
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

static bool prepare(struct run_state *state, struct error *err)
{
    struct suite *suite = &state->engine.suite;
    struct build_keys keys = { .scope = run_scope(state, suite) };
    struct admitting *admitting = state->request->admitting;
    if (admitting) {
        admitting_narrow(admitting, state->runner, &keys.scope);
        suite->skipped = admitting->skipped;
    }
    const char *store = admitting ? admitting->store : state->request->store;
    if (!state->store && !(store && state->runner->prepare))
        return engine_prepare(&state->engine, err);
    environment_key_take(&keys.scope, &state->matrix->run.inputs);
    keys.scope.code = code_files_open(state->matrix, cache_key_copy_root(suite->arena, &keys.scope),
                                      keys.scope.languages);
    suite->last_build = (struct last_build_source){ .path = arena_printf(
                                                        suite->arena, "%s" STORE_LAST_BUILD, store),
                                                    .fresh = state->fresh,
                                                    .key = build_key_of_line,
                                                    .context = &keys };
    bool ok = engine_prepare(&state->engine, err);
    suite->last_build = (struct last_build_source){ 0 };
    code_files_close(keys.scope.code);
    return ok;
}

bool run_engine(struct run_state *state, struct error *err)
{
    const struct measurement *request = state->request;
    struct engine *engine = &state->engine;
    struct run_facts *run = &state->matrix->run;
    bool ok =
        engine_open(engine, state->runner, state->matrix, request->project, request->settings,
                    (size_t)settings_integer(request->settings, "jobs"), request->progress, err) &&
        prepare(state, err);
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
           (request->only_traces || request->admitting || plan_check_files_seen(state->plan, err));
}

bool run_save(struct run_state *state, struct error *err)
{
    struct matrix *matrix = state->matrix;
    struct store *store = state->store;
    bool has_results = state->plan && (plan_has_results(state->plan) || plan_is_exact(state->plan));
    if (!has_results && !state->request->only_traces && !state->request->admitting)
        progress_warn(state->request->progress,
                      "the run stopped during the clean repeats, before any mutant was measured%s",
                      state->plan ? "" : "; it needs longer than one run of the suite");
    bool ok = !store || (store_begin(store, err) && (!state->plan || save_rows(state, false, err)));
    if (state->plan) {
        sum_up(state);
        matrix_keep_mutants(matrix, plan_chosen(matrix->arena, state->plan));
    }
    matrix->run.wall_ms = clock_ms() - state->began_ms;
    if (!store)
        return true;
    if ((has_results && !keeps_stored_ranking(state)) || !matrix->run.serial || matrix->run.shards)
        ok = ok && store_save(store, matrix, err) && cache_prune(store, err);
    return store_end(store, ok, err);
}
