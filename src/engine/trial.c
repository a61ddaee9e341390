#include "engine/trial.h"

#include <math.h>
#include <string.h>

#define CLEAN_LIMIT_MS 600e3
#define CLEAN_BENCH_LIMIT_MS 30e3
#define SECOND_FACTOR 2
/* The first limit of a slower test has room enough for the start of its fork. */
#define SLOW_TEST_MS 100
/* Until a test has been timed alone, it may need this long, and this share of the suite's start,
 * for what an earlier test did for it in the suite. */
#define FIRST_USE_MS 50
#define FIRST_USE_SHARE 0.05

static double factor_of(enum limit_tier limit_tier)
{
    return limit_tier > LIMIT_FIRST ? SECOND_FACTOR : 1;
}

/* The floors keep a 5 ms test on a busy machine from timing out; CPU time needs less of one. */
static struct limit scale(double base_ms, enum limit_tier limit_tier)
{
    if (limit_tier == LIMIT_LONGEST)
        return (struct limit){ 1000 + 3 * base_ms, 3000 + 3 * base_ms };
    return limit_times((struct limit){ 20 + base_ms, 250 + base_ms }, factor_of(limit_tier));
}

/* A hang is paid for by every test that meets it, so where CPU time is exact the limits are tight:
 * the first is still several times what a quick test takes in a cold process. */
static double metered_cpu_ms(double base_ms, enum limit_tier limit_tier)
{
    if (limit_tier == LIMIT_LONGEST)
        return 300 + 3 * base_ms;
    return factor_of(limit_tier) * (3 + base_ms - fmin(base_ms / 2, 50));
}

static struct limit limit_of_test(const struct engine *engine, uint32_t t,
                                  enum limit_tier limit_tier, bool skips_hangs)
{
    if (engine->timeout_ms) {
        double ms = engine->timeout_ms * factor_of(limit_tier);
        return (struct limit){ ms, ms };
    }
    if (limit_tier == LIMIT_CLEAN) {
        double ms = engine->suite.project->bench ? CLEAN_BENCH_LIMIT_MS : CLEAN_LIMIT_MS;
        return (struct limit){ ms, ms };
    }
    const struct test *test = &engine->matrix->tests.items[t];
    double own_ms = isnan(test->cost_ms) ? 0 : test->cost_ms;
    double alone_ms = engine->clean->tests[t].profile.alone_ms;
    bool is_timed_alone = engine->clean->tests[t].profile.quality == TRACE_EXACT;
    if (limit_tier == LIMIT_SEARCH ||
        ((engine->suite.can.keeps_files || skips_hangs) && !is_timed_alone))
        alone_ms = fmax(alone_ms, FIRST_USE_MS);
    else if (engine->suite.can.isolate && !is_timed_alone)
        alone_ms = fmax(alone_ms, FIRST_USE_MS + FIRST_USE_SHARE * engine->clean->startup_ms);
    /* Ten times a quick test's time, falling to three times a slow one's. */
    double setup_ms = engine->suite.can.keeps_files ? 0 : test->setup_ms;
    double base_ms = 7 * fmin(own_ms, 200) + 3 * fmax(own_ms + setup_ms, alone_ms);
    struct limit limit = scale(base_ms, limit_tier);
    if (engine->suite.can.meter_cpu)
        limit.cpu_ms = metered_cpu_ms(base_ms, limit_tier);
    return limit;
}

static struct limit limit_of_startup(const struct engine *engine, enum limit_tier limit_tier)
{
    if (limit_tier == LIMIT_CLEAN)
        return (struct limit){ CLEAN_LIMIT_MS, CLEAN_LIMIT_MS };
    return scale(3 * engine->clean->startup_ms, limit_tier);
}

struct attempt {
    struct engine *engine;
    struct worker *worker;
    struct trial *trial;
    struct ids asked; /* the tests of the job at hand */
    size_t answered;
    double lone_factor;
};

static struct result *result_of(const struct trial *trial, uint32_t test)
{
    return &trial->results[ids_find(trial->tests, test)];
}

static void take_result(struct attempt *attempt, struct result *result, const struct event *event)
{
    bool watched = event->watched && !result->given; /* two runs may stand behind one id */
    result->watched = false;
    if (result->given && outcome_merge(result->outcome, event->outcome) == result->outcome)
        return;
    attempt->answered += !result->given;
    bool alone = event->alone || (attempt->trial->isolation != ISOLATION_SHARED &&
                                  attempt->engine->suite.can.isolate);
    *result = (struct result){ .outcome = event->outcome,
                               .ms = event->ms,
                               .alone = alone,
                               .shared_failure = event->shared_failure,
                               .tidy = event->tidy,
                               .detail = arena_strdup(attempt->worker->scratch, event->detail),
                               .given = true,
                               .searched = event->searched,
                               .watched = watched,
                               .entered = ids_copy(attempt->worker->scratch, event->numbers),
                               .had_second_limit =
                                   (alone || event->long_limit) && attempt->lone_factor > 1,
                               .fingerprint = result->fingerprint };
}

static void take(void *context, const struct event *event)
{
    struct attempt *attempt = context;
    struct trial *trial = attempt->trial;
    if (trial->observe)
        trial->observe(trial->context, event);
    if (event->kind == EVENT_UNBUILT)
        trial->unbuilt = arena_strdup(attempt->worker->scratch,
                                      event->detail ? event->detail : "it does not build");
    uint32_t test =
        event->test ? map_get(&attempt->engine->matrix->test_ids, event->test) : NOT_FOUND;
    if (!ids_contain(attempt->asked, test))
        return;
    struct result *result = result_of(trial, test);
    if (event->kind == EVENT_RESULT) {
        take_result(attempt, result, event);
    } else if (event->kind == EVENT_CONTROL) {
        result->control = OUTCOME_PASS;
        result->control_ms = result->outcome == OUTCOME_TIMEOUT ? 0 : result->ms;
    } else if (trial->trace) {
        result->fingerprint += reach_fingerprint(attempt->engine->clean->reach, event);
    }
}

/* A test that is red on a full disk shows nothing, so no result of its trial stands. */
static bool check_room(const struct attempt *attempt, struct error *err)
{
    const struct trial *trial = attempt->trial;
    bool red = trial->unbuilt;
    for (size_t i = 0; i < trial->tests.count; i++)
        red |= outcome_catches(trial->results[i].outcome);
    if (!red || workspace_check_room(attempt->worker->workspace, err))
        return true;
    memset(trial->results, 0, trial->tests.count * sizeof *trial->results);
    attempt->trial->unbuilt = NULL;
    return false;
}

static bool ask(struct attempt *attempt, struct job job, struct ids tests, struct error *err)
{
    struct engine *engine = attempt->engine;
    struct worker *worker = attempt->worker;
    struct arena *arena = arena_new();
    struct limit *limits = ARENA_ARRAY(arena, struct limit, tests.count);
    struct limit *if_first = ARENA_ARRAY(arena, struct limit, tests.count);
    bool contends = false;
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < tests.count; i++) {
        limits[i] =
            limit_of_test(engine, tests.items[i], attempt->trial->limit_tier, job.skips_hangs);
        if_first[i] = limit_times(limits[i], attempt->lone_factor);
        contends |= (job.mutant || attempt->trial->is_control) &&
                    engine->clean->tests[tests.items[i]].profile.contends;
        if (job.mutant && engine->suite.can.keeps_files &&
            reach_uses(engine->clean->reach, tests.items[i], job.mutant))
            LIST_PUSH(arena, &job.readers, tests.items[i]);
    }
    pthread_mutex_unlock(&engine->lock);
    job.tests = attempt->asked = tests;
    job.limits = limits;
    job.limits_if_first = if_first;
    attempt->answered = 0;
    if (contends)
        pthread_mutex_lock(&engine->contended);
    bool ok = engine->runner->run(worker, &job, err);
    if (contends)
        pthread_mutex_unlock(&engine->contended);
    arena_free(arena);
    return ok && workspace_clean(worker->workspace, err) && check_room(attempt, err);
}

/* The reference confirms every timeout at the longest limit, and takes no shortcut to one. */
static bool is_first_try(const struct engine *engine, const struct trial *trial)
{
    return trial->limit_tier == LIMIT_FIRST && !engine->suite.reference;
}

static struct job job_for(struct attempt *attempt)
{
    const struct engine *engine = attempt->engine;
    const struct trial *trial = attempt->trial;
    const struct mutant *mutant = trial->mutant;
    uint32_t place = mutant ? map_get(&engine->matrix->mutant_ids, mutant->id) : NOT_FOUND;
    return (struct job){
        .loading = trial->loading,
        .controls = trial->controls,
        .search = trial->search,
        .keeps_setup = trial->keeps_setup,
        .skips_hangs = trial->skips_hangs,
        .may_count_work = is_first_try(engine, trial) && !engine->timeout_ms,
        .in_order = trial->in_order,
        .mutant = mutant,
        .mutant_index = place,
        .switched = place != NOT_FOUND && trial->isolation != ISOLATION_FRESH &&
                    bitset_has(engine->suite.switched, place),
        .kind = trial->whole_suite ? (trial->tests.count ? JOB_SUITE : JOB_DISCOVER)
                                   : (trial->tests.count ? JOB_TESTS : JOB_BUILD),
        .isolation = trial->isolation,
        .trace = trial->trace,
        .seed = engine->seed + trial->seed_step,
        .startup = limit_of_startup(engine, trial->limit_tier),
        .unlisted = limit_of_test(engine, NOT_FOUND, LIMIT_CLEAN, false),
        .take = take,
        .context = attempt,
    };
}

/* Whether a test that runs alone is to get the second limit at once, which may save it a run. It
 * saves none for a mutant's first timeout, which is confirmed at the longest limit. */
static bool second_limit_pays(const struct engine *engine, const struct trial *trial)
{
    return is_first_try(engine, trial) &&
           (trial->hang_stood || trial->tests.count != 1 ||
            !(engine->matrix->tests.items[*trial->tests.items].cost_ms > SLOW_TEST_MS));
}

bool trial_run(struct engine *engine, struct worker *worker, struct trial *trial, struct error *err)
{
    trial->results = ARENA_ARRAY(worker->scratch, struct result, trial->tests.count);
    trial->unbuilt = NULL;
    struct attempt attempt = { .engine = engine,
                               .worker = worker,
                               .trial = trial,
                               .lone_factor =
                                   second_limit_pays(engine, trial) ? SECOND_FACTOR : 1 };
    struct job job = job_for(&attempt);
    if (!workspace_apply(worker->workspace, engine->matrix, job.switched ? NULL : job.mutant, err))
        return false;
    struct ids left = ids_copy(worker->scratch, trial->tests);
    do {
        if (!ask(&attempt, job, left, err))
            return false;
        size_t kept = 0;
        for (size_t i = 0; i < left.count; i++)
            if (!result_of(trial, left.items[i])->given)
                left.items[kept++] = left.items[i];
        left.count = kept;
    } while (left.count && attempt.answered && !trial->unbuilt && engine->suite.can.isolate);

    /* A job that answers nothing may have died of one test; each of the rest gets its own. */
    bool tried_alone = job.isolation != ISOLATION_SHARED || !engine->suite.can.isolate;
    job.isolation = ISOLATION_ALONE;
    for (size_t i = 0; !tried_alone && !trial->whole_suite && !trial->unbuilt && i < left.count;
         i++) {
        if (!ask(&attempt, job, (struct ids){ left.items + i, 1, 1 }, err))
            return false;
        result_of(trial, left.items[i])->alone = true;
    }
    return true;
}

struct profile trial_profile(struct engine *engine, uint32_t test)
{
    pthread_mutex_lock(&engine->lock);
    struct profile profile = engine->clean->tests[test].profile;
    pthread_mutex_unlock(&engine->lock);
    return profile;
}

/* What another file's loading does for a test is the same with a mutant that it does not run, and
 * with one outside functions, which is loaded too. */
enum isolation trial_least(struct engine *engine, const struct task *task, uint32_t test)
{
    struct profile profile = trial_profile(engine, test);
    if (!profile.helped_by_loading || profile.least != ISOLATION_COLD)
        return profile.least;
    const struct mutant *mutant = &engine->matrix->mutants.items[task->mutant];
    return task->loads && mutant->edits.items->unit_end ? ISOLATION_COLD : ISOLATION_SHARED;
}

bool trial_alone(struct engine *engine, struct worker *worker, struct task *task, size_t index,
                 enum isolation isolation, enum limit_tier limit_tier, struct error *err)
{
    enum isolation tests_least = trial_profile(engine, task->tests.items[index]).least,
                   least = trial_least(engine, task, task->tests.items[index]);
    struct trial trial = { .mutant = &engine->matrix->mutants.items[task->mutant],
                           .tests = { task->tests.items + index, 1, 1 },
                           .loading = task->loading,
                           .isolation = isolation > least ? isolation : least,
                           .limit_tier = limit_tier };
    if (!trial_run(engine, worker, &trial, err))
        return false;
    struct result *result = &task->results[index], before = *result;
    *result = trial.results[0];
    task->unbuilt = task->kind == TASK_AUDIT ? trial.unbuilt : task->unbuilt;
    result->given = true;
    result->least = tests_least;
    result->control = before.control;
    result->control_ms = before.control_ms;
    return true;
}
