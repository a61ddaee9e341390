/* On clean code, a shortcut must leave a test's outcome and the lines that it executes as they are
 * when it runs alone. This finds the first level of isolation at which that holds for each test. */
#include "engine/tasks.h"

/* A test that draws random numbers takes another path each time. If it is so quick that a slower
 * way would cost more than it does, it gets some more lone runs to take the shortcut's path. */
enum { QUICK_MS = 50, MORE_RUNS = 8 };
/* A test whose traced time alone is this many times its time in the suite, and so much longer, is
 * timed again without the trace. */
enum { TRACE_BOUND_TIMES = 2, TRACE_BOUND_MS = 100 };

struct checking {
    struct engine *engine;
    struct worker *worker;
    struct task *task;
    /* To add to the traces: a test that takes another path each time may reach what any shows. */
    struct buffer events;
};

static void keep_trace(void *context, const struct event *event)
{
    if (event->test && event->kind >= EVENT_LINES)
        event_pack(context, event);
}

static struct trial traced_trial(struct ids tests, enum isolation level, struct buffer *events)
{
    return (struct trial){ .tests = tests,
                           .isolation = level,
                           .limit_tier = LIMIT_LONGEST,
                           .trace = true,
                           .is_control = true,
                           .observe = keep_trace,
                           .context = events };
}

static struct result *result_of(const struct checking *checking, uint32_t test)
{
    return &checking->task->results[ids_find(checking->task->tests, test)];
}

/* Runs the tests as their lone runs did, and keeps those that leave the shortcut's path again. */
static bool keep_diverged(struct checking *checking, struct ids *diverged, struct error *err)
{
    struct trial trial = traced_trial(*diverged, ISOLATION_COLD, &checking->events);
    if (!trial_run(checking->engine, checking->worker, &trial, err))
        return false;
    diverged->count = 0;
    for (size_t i = 0; i < trial.tests.count; i++) {
        uint32_t t = trial.tests.items[i];
        if (trial.results[i].fingerprint != result_of(checking, t)->fingerprint)
            diverged->items[diverged->count++] = t;
    }
    return true;
}

static struct ids helped_by_loading(const struct checking *checking, struct bytes events)
{
    struct engine *engine = checking->engine;
    /* Only lines are compared, so a trace of sites would seem to lack them all. */
    if (!engine->suite.can.trace_lines || engine->suite.can.keeps_files)
        return (struct ids){ 0 };
    pthread_mutex_lock(&engine->lock);
    struct ids tests =
        reach_helped_by_loading(checking->worker->scratch, engine->clean->reach, events);
    pthread_mutex_unlock(&engine->lock);
    return tests;
}

static bool check_level(struct checking *checking, struct ids tests, enum isolation level,
                        struct error *err)
{
    struct engine *engine = checking->engine;
    struct buffer shared = { 0 };
    struct trial trial =
        traced_trial(tests, level, level == ISOLATION_SHARED ? &shared : &checking->events);
    bool ok = trial_run(engine, checking->worker, &trial, err);
    struct ids diverged = { 0 }, helped = { 0 };
    if (level == ISOLATION_SHARED)
        helped = helped_by_loading(checking, (struct bytes){ shared.bytes, shared.size });
    buffer_free(&shared);
    for (size_t i = 0; i < tests.count && (ok || trial.results[i].given); i++) {
        uint32_t t = tests.items[i];
        const struct test *test = &engine->matrix->tests.items[t];
        struct result *result = result_of(checking, t);
        bool same_path = trial.results[i].fingerprint == trial_profile(engine, t).fingerprint;
        result->fingerprint = trial.results[i].fingerprint;
        bool same_end =
            trial.results[i].outcome == (test->alone.passed ? OUTCOME_PASS : OUTCOME_SKIP);
        result->helped_by_loading = same_end && !same_path && ids_contain(helped, t);
        if (result->helped_by_loading)
            result->least = ISOLATION_COLD;
        else if (!same_end || (!same_path && test->cost_ms + test->setup_ms > QUICK_MS))
            result->least = level + 1;
        else if (same_path)
            result->given = true;
        else
            LIST_PUSH(checking->worker->scratch, &diverged, t);
    }
    struct ids doubted = ids_copy(checking->worker->scratch, diverged);
    for (int run = 0; ok && run < MORE_RUNS && diverged.count; run++)
        ok = keep_diverged(checking, &diverged, err);
    for (size_t i = 0; ok && i < doubted.count; i++) {
        struct result *result = result_of(checking, doubted.items[i]);
        result->given = !ids_contain(diverged, doubted.items[i]);
        result->least += !result->given;
    }
    return ok;
}

/* A trace can make a busy test ten times slower, and each of its hangs would take that much longer.
 */
static bool time_untraced(struct checking *checking, struct error *err)
{
    struct engine *engine = checking->engine;
    struct trial trial = { .isolation = ISOLATION_COLD,
                           .limit_tier = LIMIT_LONGEST,
                           .is_control = true };
    for (size_t i = 0; engine->suite.can.trace_lines && i < checking->task->tests.count; i++) {
        uint32_t t = checking->task->tests.items[i];
        const struct test *test = &engine->matrix->tests.items[t];
        if (trial_profile(engine, t).alone_ms >
            TRACE_BOUND_TIMES * (test->cost_ms + test->setup_ms) + TRACE_BOUND_MS)
            LIST_PUSH(checking->worker->scratch, &trial.tests, t);
    }
    if (trial.tests.count && !trial_run(engine, checking->worker, &trial, err))
        return false;
    for (size_t i = 0; i < trial.tests.count; i++)
        if (trial.results[i].outcome == OUTCOME_PASS)
            result_of(checking, trial.tests.items[i])->ms = trial.results[i].ms;
    return true;
}

bool control_run_check(struct engine *engine, struct worker *worker, struct task *task,
                       struct error *err)
{
    struct checking checking = { engine, worker, task, { 0 } };
    bool ok = true;
    for (size_t i = 0; i < task->tests.count; i++)
        task->results[i].least = trial_profile(engine, task->tests.items[i]).least;
    for (enum isolation level = ISOLATION_SHARED; ok && level < ISOLATION_COLD; level++) {
        struct ids tests = { 0 };
        for (size_t i = 0; i < task->tests.count; i++)
            if (task->results[i].least == level)
                LIST_PUSH(worker->scratch, &tests, task->tests.items[i]);
        ok = !tests.count || check_level(&checking, tests, level, err);
    }
    ok = ok && time_untraced(&checking, err);
    task->events.size = checking.events.size;
    task->events.data = buffer_finish(&checking.events, worker->scratch);
    return ok;
}
