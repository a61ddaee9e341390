/* Puts some tests to one mutant, and runs again those whose results cannot stand as they came: a
 * timeout, whatever shared a process with a crash, and a red test that was never seen to pass. */
#include "engine/tasks.h"

struct batch {
    struct engine *engine;
    struct worker *worker;
    struct task *task;
    const struct mutant *mutant;
    bool hang_stood; /* at the longest limit, and no timeout has failed to stand since */
    bool hang_doubted;
};

static struct result *result_of(const struct batch *batch, uint32_t test)
{
    return &batch->task->results[ids_find(batch->task->tests, test)];
}

static struct ids tests_where(const struct batch *batch, bool (*wanted)(const struct result *))
{
    struct ids tests = { 0 };
    for (size_t i = 0; i < batch->task->tests.count; i++)
        if (wanted(&batch->task->results[i]))
            LIST_PUSH(batch->worker->scratch, &tests, batch->task->tests.items[i]);
    return tests;
}

static void take_results(struct batch *batch, const struct trial *trial)
{
    for (size_t i = 0; i < trial->tests.count; i++) {
        struct result *result = result_of(batch, trial->tests.items[i]), found = trial->results[i];
        found.least = result->least;
        if (!trial->mutant) {
            result->control = found.outcome;
            result->control_ms = found.ms;
        } else {
            *result = found;
        }
    }
    batch->task->unbuilt = trial->unbuilt;
}

/* Each test runs at the model's isolation, or at the higher level that it needs. */
static bool run_tests(struct batch *batch, struct ids tests, struct trial model, struct error *err)
{
    enum isolation *levels = ARENA_ARRAY(batch->worker->scratch, enum isolation, tests.count);
    for (size_t i = 0; i < tests.count; i++)
        levels[i] = trial_least(batch->engine, batch->task, tests.items[i]);
    model.loading = model.mutant ? batch->task->loading : (struct ids){ 0 };
    for (enum isolation level = model.isolation; level <= ISOLATION_FRESH && !batch->task->unbuilt;
         level++) {
        struct trial trial = model;
        trial.isolation = level;
        for (size_t i = 0; i < tests.count; i++) {
            enum isolation least = levels[i];
            if (least == level || (least < level && level == model.isolation))
                LIST_PUSH(batch->worker->scratch, &trial.tests, tests.items[i]);
        }
        if (!trial.tests.count)
            continue;
        bool ok = trial_run(batch->engine, batch->worker, &trial, err);
        take_results(batch, &trial);
        if (!ok)
            return false;
    }
    return true;
}

static bool run_on_mutant(struct batch *batch, struct ids tests, enum limit_tier limit_tier,
                          struct error *err)
{
    for (size_t i = 0; i < tests.count; i++) {
        struct result *result = result_of(batch, tests.items[i]);
        *result = (struct result){ .least = result->least };
    }
    return run_tests(
        batch, tests,
        (struct trial){ .mutant = batch->mutant,
                        .controls = batch->task->controls,
                        .isolation = batch->task->isolation,
                        .limit_tier = limit_tier,
                        .hang_stood = batch->hang_stood,
                        .search = limit_tier == LIMIT_SEARCH,
                        .skips_hangs = batch->task->skips_hangs,
                        .keeps_setup = limit_tier == LIMIT_SEARCH && batch->task->keeps_setup },
        err);
}

static enum isolation lone_level(const struct task *task)
{
    return task->isolation > ISOLATION_ALONE ? task->isolation : ISOLATION_ALONE;
}

static bool is_open_timeout(const struct result *result)
{
    return result->outcome == OUTCOME_TIMEOUT && !result->confirmed && !result->searched;
}

static bool confirm_timeout(struct batch *batch, uint32_t t, struct error *err)
{
    struct result *result = result_of(batch, t);
    /* While every timeout has stood, the first at the longest limit, a shorter one will do. */
    bool established = batch->hang_stood && !batch->hang_doubted &&
                       !batch->engine->suite.reference && !ids_contain(batch->task->controls, t);
    if (!(established && result->had_second_limit) &&
        !trial_alone(batch->engine, batch->worker, batch->task, ids_find(batch->task->tests, t),
                     lone_level(batch->task), established ? LIMIT_SECOND : LIMIT_LONGEST, err))
        return false;
    result->confirmed = outcome_is_hang(result->outcome);
    batch->hang_stood |= result->outcome == OUTCOME_TIMEOUT;
    batch->hang_doubted |= result->outcome != OUTCOME_TIMEOUT;
    return true;
}

static bool confirm_timeouts(struct batch *batch, struct error *err)
{
    struct ids pending = tests_where(batch, is_open_timeout);
    for (size_t i = 0; batch->task->skips_hangs && i < pending.count; i++)
        result_of(batch, pending.items[i])->searched = true;
    if (!pending.count || batch->task->unbuilt || batch->task->skips_hangs)
        return true;
    if (!batch->engine->suite.can
             .isolate) { /* the one run may also reach tests that the hang hid */
        bool ok = run_on_mutant(batch, batch->task->tests, LIMIT_LONGEST, err);
        for (size_t i = 0; i < batch->task->tests.count; i++)
            batch->task->results[i].confirmed = batch->task->results[i].outcome == OUTCOME_TIMEOUT;
        return ok;
    }
    const struct test *tests = batch->engine->matrix->tests.items;
    for (size_t i = 1; i < pending.count; i++) { /* the quickest gets the longest limit */
        uint32_t t = pending.items[i];
        if (tests[t].cost_ms < tests[pending.items[0]].cost_ms) {
            pending.items[i] = pending.items[0];
            pending.items[0] = t;
        }
    }
    bool ok = true;
    for (size_t i = 0; ok && i < pending.count; i++)
        ok = confirm_timeout(batch, pending.items[i], err);
    return ok;
}

static bool taints_others(const struct result *result)
{
    return result->outcome == OUTCOME_CRASH || result->shared_failure;
}

static bool shared_a_process(const struct result *result)
{
    return !result->alone;
}

static bool is_tainted(const struct batch *batch)
{
    const struct abilities *can = &batch->engine->suite.can;
    return can->isolate && !can->keeps_apart && tests_where(batch, taints_others).count;
}

static bool redo_alone(struct batch *batch, struct error *err)
{
    batch->task->isolation = lone_level(batch->task);
    return run_on_mutant(batch, tests_where(batch, shared_a_process), LIMIT_FIRST, err) &&
           confirm_timeouts(batch, err);
}

static bool run_controls(struct batch *batch, struct error *err)
{
    struct task *task = batch->task;
    struct ids tests = { 0 };
    for (size_t i = 0; i < task->controls.count; i++) {
        const struct result *result = result_of(batch, task->controls.items[i]);
        if (outcome_catches(result->outcome) && !result->control)
            LIST_PUSH(batch->worker->scratch, &tests, task->controls.items[i]);
    }
    /* A mutant that needs a load meets each test with only its own file loaded. The limit is the
     * longest that a cell gets, so that a test which is slow alone does not pass for a hang. */
    bool cold = task->loads && batch->engine->suite.can.shortcuts;
    return run_tests(batch, tests,
                     (struct trial){ .isolation = cold ? ISOLATION_COLD : task->isolation,
                                     .limit_tier = LIMIT_LONGEST,
                                     .is_control = true },
                     err);
}

static bool check_build(struct batch *batch, struct error *err)
{
    struct trial trial = { .mutant = batch->mutant,
                           .loading = batch->task->loading,
                           .isolation = batch->task->isolation,
                           .limit_tier = LIMIT_LONGEST };
    bool ok = trial_run(batch->engine, batch->worker, &trial, err);
    batch->task->unbuilt = trial.unbuilt;
    return ok;
}

bool cells_run(struct engine *engine, struct worker *worker, struct task *task, struct error *err)
{
    struct batch batch = { engine,      worker, task, &engine->matrix->mutants.items[task->mutant],
                           task->hangs, false };
    if (!task->tests.count)
        return check_build(&batch, err);
    struct ids first = { 0 };
    for (size_t i = 0; i < task->tests.count; i++) {
        uint32_t t = task->tests.items[i];
        task->results[i].least = trial_profile(engine, t).least;
        task->results[i].given = ids_contain(task->timed_out, t);
        if (task->results[i].given)
            task->results[i].outcome = OUTCOME_TIMEOUT;
        else
            LIST_PUSH(worker->scratch, &first, t);
    }
    bool ok = run_on_mutant(&batch, first, task->search ? LIMIT_SEARCH : LIMIT_FIRST, err);
    if (task->results->searched)
        return ok;
    ok = ok && confirm_timeouts(&batch, err) && (!is_tainted(&batch) || redo_alone(&batch, err)) &&
         run_controls(&batch, err);
    if (!ok && is_tainted(&batch)) {
        task->isolation = lone_level(task);
        for (size_t i = 0; i < task->tests.count; i++)
            task->results[i].given &= task->results[i].alone;
    }
    return ok;
}

bool cells_confirm(struct engine *engine, struct worker *worker, struct task *task,
                   struct error *err)
{
    struct batch batch = { engine, worker, task, &engine->matrix->mutants.items[task->mutant],
                           false,  false };
    for (size_t i = 0; i < task->tests.count; i++)
        task->results[i].least = trial_profile(engine, task->tests.items[i]).least;
    return run_on_mutant(&batch, task->tests, LIMIT_LONGEST, err) && run_controls(&batch, err);
}
