/* Finds out whether tests that once passed on clean code still can, and resets the state if not. */
#include "engine/tasks.h"

enum { TRIES = 3 };

/* Leaves in the task's `failing` those that are red in the trial too. */
static bool keep_failing(struct engine *engine, struct worker *worker, struct trial *trial,
                         struct task *task, struct error *err)
{
    trial->limit_tier = trial->whole_suite ? LIMIT_CLEAN : LIMIT_LONGEST;
    trial->is_control = true;
    bool ok = trial_run(engine, worker, trial, err);
    struct ids failing = { 0 };
    for (size_t i = 0; i < task->failing.count; i++) {
        struct result result = trial->results[ids_find(trial->tests, task->failing.items[i])];
        if (!outcome_catches(result.outcome) && (ok || result.given))
            continue;
        task->failure = failing.count ? task->failure : result.detail;
        LIST_PUSH(worker->scratch, &failing, task->failing.items[i]);
    }
    task->failing = failing;
    return ok;
}

static struct trial as_for_cells(struct engine *engine, struct ids tests, enum isolation least)
{
    struct trial trial = { .tests = tests, .isolation = least };
    for (size_t i = 0; i < tests.count; i++) {
        enum isolation own = trial_profile(engine, tests.items[i]).least;
        trial.isolation = own > trial.isolation ? own : trial.isolation;
    }
    if (engine->suite.reference)
        trial.isolation = ISOLATION_FRESH;
    if (!engine->suite.can.isolate)
        trial.isolation = ISOLATION_SHARED;
    return trial;
}

static bool try_alone(struct engine *engine, struct worker *worker, struct task *task, int tries,
                      struct error *err)
{
    bool ok = true;
    for (; ok && tries && task->failing.count; tries--) {
        struct trial trial = as_for_cells(engine, task->failing, ISOLATION_ALONE);
        ok = keep_failing(engine, worker, &trial, task, err);
    }
    return ok;
}

/* A test may need others. It has passed among all, and most often its own file will do. */
static bool try_in_suite(struct engine *engine, struct worker *worker, struct task *task,
                         struct error *err)
{
    if (!task->failing.count)
        return true;
    struct ids all = ids_up_to(worker->scratch, engine->matrix->tests.count), tried = task->failing;
    const struct ids parts[] = {
        matrix_tests_of_same_files(worker->scratch, engine->matrix, task->failing, all), all
    };
    for (size_t i = 0; engine->suite.can.isolate && task->failing.count && i < COUNT_OF(parts);
         i++) {
        struct trial trial = { .tests = parts[i],
                               .whole_suite = true,
                               .seed_step = FIRST_SEED_STEP };
        if ((!i || parts[i].count > parts[0].count) &&
            !keep_failing(engine, worker, &trial, task, err))
            return false;
    }
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < tried.count; i++)
        if (!ids_contain(task->failing, tried.items[i]))
            clean_change(engine->clean, tried.items[i])->needs_suite = true;
    pthread_mutex_unlock(&engine->lock);
    return true;
}

bool recheck_run(struct engine *engine, struct worker *worker, struct task *task, struct error *err)
{
    struct trial first = as_for_cells(
        engine, task->tests, engine->suite.can.keeps_files ? ISOLATION_ALONE : ISOLATION_SHARED);
    task->failing = task->tests;
    bool ok = keep_failing(engine, worker, &first, task, err), any_red = false;
    task->results = first.results;
    for (size_t i = 0; i < task->tests.count; i++)
        any_red |= outcome_catches(task->results[i].outcome);
    if (!any_red) /* those left were only stopped */
        task->failing.count = 0;
    if (!ok || !try_alone(engine, worker, task, TRIES - 1, err))
        return false;
    bool has_passed_alone = false;
    for (size_t i = 0; i < task->tests.count; i++) {
        bool fails = ids_contain(task->failing, task->tests.items[i]);
        task->results[i].control = fails ? OUTCOME_FAIL : OUTCOME_PASS;
        has_passed_alone |= fails && trial_profile(engine, task->tests.items[i]).controlled;
    }
    return (has_passed_alone && !task->after_reset) || try_in_suite(engine, worker, task, err);
}

bool recheck_clean_results(struct engine *engine, struct worker *worker, struct task *task,
                           struct error *err)
{
    if (task->kind == TASK_RECHECK || task->is_repeated)
        return true;
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < task->tests.count; i++) {
        struct result result = task->results[i];
        if (outcome_catches(task->kind < TASK_CELLS ? result.outcome : result.control) &&
            clean_is_watched(engine->clean, task->tests.items[i]))
            LIST_PUSH(worker->scratch, &task->failing, task->tests.items[i]);
    }
    pthread_mutex_unlock(&engine->lock);
    return try_alone(engine, worker, task, TRIES - 1, err) &&
           try_in_suite(engine, worker, task, err);
}

bool engine_reset(struct engine *engine, struct error *err)
{
    const char *command = settings_text(engine->suite.settings, "reset-command");
    for (size_t i = 0; i < engine->worker_count && engine->runner->reset; i++)
        engine->runner->reset(&engine->workers[i]);
    for (size_t i = 0; command && i < engine->jobs; i++) {
        struct worker *worker = &engine->workers[i];
        struct launch launch = worker_launch(worker);
        struct process_result result;
        strings_add(worker->scratch, &launch.argv, "sh", "-c", command, NULL);
        if (!workspace_apply(worker->workspace, engine->matrix, NULL, err) ||
            !process_check(worker->scratch, &launch, "--reset-command", &result, err) ||
            !workspace_clean(worker->workspace, err))
            return false;
    }
    return true;
}
