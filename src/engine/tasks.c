#include "engine/tasks.h"

#include <math.h>

#include "base/clock.h"
#include "model/stability.h"

struct recording {
    struct engine *engine;
    struct buffer events;
    const char *label; /* of the progress to show; may be NULL */
    size_t listed, done;
    bool keeps_all;
};

static void record(void *context, const struct event *event)
{
    struct recording *recording = context;
    recording->listed += recording->keeps_all && event->kind == EVENT_TEST;
    recording->done += event->kind == EVENT_RESULT;
    if (event->kind == EVENT_RESULT && recording->label)
        progress_show(recording->engine->progress, recording->label, recording->done,
                      recording->listed, NAN);
    if (recording->keeps_all || (event->kind != EVENT_TEST && event->kind != EVENT_RESULT))
        event_pack(&recording->events, event);
}

static struct bytes recorded(struct arena *arena, struct recording *recording)
{
    size_t size = recording->events.size;
    return (struct bytes){ buffer_finish(&recording->events, arena), size };
}

bool engine_discover(struct engine *engine, bool trace, struct bytes *events, double *suite_ms,
                     struct error *err)
{
    struct recording recording = { .engine = engine, .label = "first run", .keeps_all = true };
    struct trial trial = { .whole_suite = true,
                           .trace = trace,
                           .seed_step = FIRST_SEED_STEP,
                           .observe = record,
                           .context = &recording };
    double began_ms = clock_ms();
    bool ok = trial_run(engine, engine->workers, &trial, err);
    *suite_ms = clock_ms() - began_ms;
    *events = recorded(engine->arena, &recording);
    if (!ok)
        return false;
    engine->clean = clean_new(engine->matrix, engine->suite.can, engine->suite.switched, *events);
    reach_set_unlinked(engine->clean->reach, engine->suite.unlinked);
    if (engine->matrix->tests.count)
        return true;
    error_set(err, ERROR_INPUT, "%s found no tests in '%s'", engine->runner->name,
              engine->suite.project->root);
    return FAIL_HINT(err, "check that the tests run without killrate, and any arguments after --");
}

bool engine_check_some_pass(const struct engine *engine, struct error *err)
{
    const struct matrix *matrix = engine->matrix;
    const struct test *failing = NULL;
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        if (test_stability(test) == STABILITY_STABLE &&
            (test->suite.passed + test->alone.passed || !engine->clean->tests[t].samples.count))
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

static bool clean_run(struct engine *engine, struct worker *worker, struct task *task,
                      struct error *err)
{
    bool whole_suite = task->kind == TASK_SUITE ||
                       (task->kind == TASK_REPEAT && task->isolation == ISOLATION_FRESH);
    struct recording recording = { .engine = engine,
                                   .listed = task->tests.count,
                                   .label = task->kind != TASK_SUITE || task->crowded ? NULL
                                            : task->trace ? "traced run"
                                                          : "clean run" };
    struct trial trial = { .tests = task->tests,
                           .isolation = whole_suite ? ISOLATION_SHARED : task->isolation,
                           .seed_step = task->seed_step,
                           .whole_suite = whole_suite,
                           .trace = task->trace,
                           .observe = record,
                           .context = &recording };
    bool ok = trial_run(engine, worker, &trial, err);
    task->results = trial.results;
    task->events = recorded(worker->scratch, &recording);
    return ok;
}

static bool audit(struct engine *engine, struct worker *worker, struct task *task,
                  struct error *err)
{
    return trial_alone(engine, worker, task, 0, ISOLATION_FRESH, LIMIT_LONGEST, err);
}

/* A red result is confirmed if it goes with the mutant, and comes back with it. */
static bool run_in_order(struct engine *engine, struct worker *worker, struct task *task,
                         struct error *err)
{
    bool any = true;
    for (int turn = 0; any && turn < 3; turn++) {
        bool clean = turn == 1;
        struct trial trial = { .mutant =
                                   clean ? NULL : &engine->matrix->mutants.items[task->mutant],
                               .tests = task->tests,
                               .loading = task->loading,
                               .limit_tier = LIMIT_LONGEST,
                               .in_order = true,
                               .is_control = clean };
        if (!trial_run(engine, worker, &trial, err))
            return false;
        any = false;
        for (size_t i = 0; i < task->tests.count; i++) {
            struct result *result = &task->results[i];
            enum outcome outcome = trial.results[i].outcome;
            *(clean ? &result->control : &result->outcome) = outcome;
            result->confirmed = (!turn || result->confirmed) &&
                                (clean ? outcome == OUTCOME_PASS : outcome_catches(outcome));
            any |= result->confirmed;
        }
    }
    return true;
}

static bool sabotage(struct engine *engine, struct worker *worker, struct task *task,
                     struct error *err)
{
    /* No language or data format accepts this. */
    static const char garbage[] = "\x01 killrate sabotage ) ] } \" <\n";
    struct edit edit = { .file = task->mutant,
                         .line = 1,
                         .end = (uint32_t)engine->matrix->files.items[task->mutant].content.size,
                         .text = { garbage, sizeof garbage - 1 } };
    struct mutant *mutant = ARENA_NEW(worker->arena, struct mutant);
    *mutant = (struct mutant){ .id = "\x01sabotage",
                               .origin = ORIGIN_REPLACEMENT,
                               .edits = { arena_copy(worker->arena, &edit, sizeof edit), 1, 1 } };
    struct trial trial = { .mutant = mutant,
                           .tests = task->tests,
                           .loading = task->loading,
                           .limit_tier = LIMIT_LONGEST };
    bool ok = trial_run(engine, worker, &trial, err);
    task->results = trial.results;
    task->unbuilt = trial.unbuilt;
    return ok;
}

bool task_run(struct engine *engine, struct worker *worker, struct task *task, struct error *err)
{
    static bool (*const ways[TASK_KIND_COUNT])(struct engine *, struct worker *, struct task *,
                                               struct error *) = {
        [TASK_SUITE] = clean_run,
        [TASK_LONE] = clean_run,
        [TASK_CONTROL_RUN] = control_run_check,
        [TASK_REPEAT] = clean_run,
        [TASK_RECHECK] = recheck_run,
        [TASK_CELLS] = cells_run,
        [TASK_CONFIRM] = cells_confirm,
        [TASK_AUDIT] = audit,
        [TASK_ORDER] = run_in_order,
        [TASK_SABOTAGE] = sabotage,
    };
    double began_ms = clock_ms();
    task->results = ARENA_ARRAY(worker->scratch, struct result, task->tests.count);
    task->stopped = !ways[task->kind](engine, worker, task, err);
    task->spent_ms = clock_ms() - began_ms;
    return !task->stopped;
}
