#include "engine/flake_triage.h"

#include <math.h>
#include <string.h>

#include "engine/tasks.h"
#include "model/stability.h"

enum { ORDER_SEEDS = 3, PROVOCATIONS = 3 };

static bool is_red(const struct sample *sample)
{
    return outcome_catches(sample->outcome);
}

static bool is_crowded_red(const struct sample *sample)
{
    return is_red(sample) && sample->crowded;
}

static bool is_crowded_suite_red(const struct sample *sample)
{
    return is_crowded_red(sample) && sample->in_suite;
}

static bool is_crowded(const struct sample *sample)
{
    return sample->crowded;
}

static bool is_crowded_suite(const struct sample *sample)
{
    return sample->crowded && sample->in_suite;
}

static bool is_quiet_red(const struct sample *sample)
{
    return is_red(sample) && !sample->crowded;
}

static bool is_suite_red(const struct sample *sample)
{
    return is_red(sample) && sample->in_suite;
}

static bool is_lone_red(const struct sample *sample)
{
    return is_red(sample) && !sample->in_suite;
}

static bool is_traced_suite_red(const struct sample *sample)
{
    return is_suite_red(sample) && sample->traced;
}

static struct ids tests_with(struct engine *engine, struct ids tests, sample_filter *some,
                             sample_filter *none)
{
    struct ids found = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        if (clean_count_samples(engine->clean, tests.items[i], some) &&
            !(none && clean_count_samples(engine->clean, tests.items[i], none)))
            LIST_PUSH(engine->arena, &found, tests.items[i]);
    return found;
}

static bool run_and_record(struct engine *engine, struct task task, struct error *err)
{
    if (!task_run(engine, engine->workers, &task, err))
        return false;
    clean_record(engine->clean, &task);
    return !engine->commit || engine->commit(engine->commit_context, &task, err);
}

static bool has_quiet_repeat(const struct clean_test *test, uint32_t seed_step)
{
    for (size_t i = 0; i < test->samples.count; i++) {
        const struct sample *sample = &test->samples.items[i];
        if (sample->in_suite && !sample->crowded && sample->seed_step == seed_step)
            return true;
    }
    return false;
}

static bool repeat_with_one_job(struct engine *engine, struct ids suspects, bool suite_too,
                                struct error *err)
{
    const struct abilities *can = &engine->suite.can;
    struct task suite = { .kind = TASK_SUITE,
                          .tests = ids_up_to(engine->arena, engine->matrix->tests.count) };
    for (suite.seed_step = FIRST_SEED_STEP + 1;
         suite_too && suite.seed_step + can->isolate <= engine->repeats; suite.seed_step++)
        if (!has_quiet_repeat(&engine->clean->tests[*suspects.items], suite.seed_step) &&
            !run_and_record(engine, suite, err))
            return false;
    struct task lone = { .kind = TASK_LONE,
                         .tests = suspects,
                         .isolation = ISOLATION_COLD,
                         .trace = abilities_trace(can) };
    return !can->isolate || run_and_record(engine, lone, err);
}

struct provocation {
    struct ids suspects;
    bool failed;
};

static bool provoke(struct engine *engine, struct worker *worker, size_t number, void *context,
                    struct error *err)
{
    struct provocation *provocation = context;
    /* In turn only the suspects, which then overlap most, and the whole suite. */
    struct ids all = ids_up_to(worker->scratch, engine->matrix->tests.count);
    bool whole = !engine->suite.can.isolate || number / engine->jobs % 2;
    struct trial trial = { .tests = whole ? all : provocation->suspects,
                           .whole_suite = whole,
                           .isolation = whole ? ISOLATION_SHARED : ISOLATION_COLD,
                           .seed_step = whole };
    if (!trial_run(engine, worker, &trial, err))
        return false;
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < trial.tests.count; i++)
        provocation->failed |= outcome_catches(trial.results[i].outcome) &&
                               ids_contain(provocation->suspects, trial.tests.items[i]);
    pthread_mutex_unlock(&engine->lock);
    return true;
}

/* Tests that failed only beside another worker are repeated with one job. If they pass then, and
 * fail again with several, the workers are to blame. Otherwise the failures stand. */
static bool check_crowding(struct engine *engine, struct ids tests, struct error *err)
{
    struct ids suspects = tests_with(engine, tests, is_crowded_red, is_quiet_red);
    if (!suspects.count)
        return true;
    bool redo_suite = tests_with(engine, suspects, is_crowded_suite_red, NULL).count > 0;
    bool ok = repeat_with_one_job(engine, suspects, redo_suite, err);

    struct provocation provocation = { tests_with(engine, suspects, is_crowded_red, is_quiet_red),
                                       false };
    if (ok && provocation.suspects.count)
        ok = engine_each(engine, engine->jobs * 2 * PROVOCATIONS, provoke, &provocation, err);
    if (provocation.failed) {
        progress_warn(engine->progress,
                      "'%s' fails only beside another worker, so this run drops to one job; tests "
                      "can tell workers apart by KILLRATE_WORKER",
                      engine->matrix->tests.items[provocation.suspects.items[0]].id);
        engine->jobs = 1;
        engine->clean->one_job = true;
    }
    for (uint32_t t = 0; ok && t < engine->matrix->tests.count; t++) {
        bool suspect = ids_contain(suspects, t);
        if (ids_contain(provocation.suspects, t) && !provocation.failed)
            continue;
        if (redo_suite || suspect)
            clean_drop_samples(engine->clean, t,
                               !suspect     ? is_crowded_suite
                               : redo_suite ? is_crowded
                                            : is_crowded_red);
    }
    return ok;
}

static bool try_clean(struct engine *engine, struct worker *worker, uint32_t t, struct trial trial,
                      struct result *result, struct error *err)
{
    trial.tests = (struct ids){ &t, 1, 1 };
    bool ok = trial_run(engine, worker, &trial, err);
    *result = trial.results[0];
    return ok;
}

static void add_lone_sample(struct engine *engine, uint32_t t, struct result result)
{
    pthread_mutex_lock(&engine->lock);
    clean_add_sample(engine->clean, t,
                     (struct sample){ .outcome = result.outcome, .ms = result.ms });
    pthread_mutex_unlock(&engine->lock);
}

/* A test that passes in the suite but failed alone is flaky, depends on the order, or was upset by
 * our tracing or shortcuts. */
static bool explain_lone_failure(struct engine *engine, struct worker *worker, size_t number,
                                 void *context, struct error *err)
{
    uint32_t t = ((const struct ids *)context)->items[number];
    bool traced = abilities_trace(&engine->suite.can);
    const struct trial ladder[] = { { .isolation = ISOLATION_COLD, .trace = traced },
                                    { .isolation = ISOLATION_COLD },
                                    { .isolation = ISOLATION_FRESH } };
    struct result result = { .outcome = OUTCOME_FAIL };
    size_t rung = 0, rungs = traced || engine->suite.can.shortcuts ? COUNT_OF(ladder) : 0;
    for (; rung < rungs && outcome_catches(result.outcome); rung++)
        if (!try_clean(engine, worker, t, ladder[rung], &result, err))
            return false;
    if (result.outcome == OUTCOME_PASS && rung > 1) {
        pthread_mutex_lock(&engine->lock);
        clean_drop_samples(engine->clean, t, is_lone_red);
        clean_change(engine->clean, t)->doubted = true;
        clean_change(engine->clean, t)->least = ladder[rung - 1].isolation;
        pthread_mutex_unlock(&engine->lock);
    }
    for (uint32_t step = 1; step <= ORDER_SEEDS && outcome_catches(result.outcome); step++)
        if (!try_clean(engine, worker, t,
                       (struct trial){ .isolation = ISOLATION_FRESH, .seed_step = step }, &result,
                       err))
            return false;
    if (!outcome_catches(result.outcome))
        add_lone_sample(engine, t, result);
    return true;
}

/* Equal for the cases of one function that fail alone with the same words. */
static const char *failure_key(struct engine *engine, uint32_t t)
{
    const struct clean_test *test = &engine->clean->tests[t];
    const char *id = engine->matrix->tests.items[t].id;
    for (size_t i = 0; i < test->samples.count; i++)
        if (is_lone_red(&test->samples.items[i]) && test->samples.items[i].detail)
            return arena_printf(engine->arena, "%.*s[%s", (int)strcspn(id, "["), id,
                                test->samples.items[i].detail);
    return id;
}

static bool is_lone_pass(const struct sample *sample)
{
    return !is_red(sample) && !sample->in_suite;
}

/* Each try is a new process. So where one case passes alone in no way, its like are not tried. */
static bool explain_lone_failures(struct engine *engine, struct ids tests, struct error *err)
{
    struct map first_of_key = { 0 };
    struct ids firsts = { 0 }, rest = { 0 };
    uint32_t *first_of = ARENA_ARRAY(engine->arena, uint32_t, tests.count);
    for (size_t i = 0; i < tests.count; i++) {
        const char *key = failure_key(engine, tests.items[i]);
        if (map_get(&first_of_key, key) == NOT_FOUND) {
            map_put(engine->arena, &first_of_key, key, tests.items[i]);
            LIST_PUSH(engine->arena, &firsts, tests.items[i]);
        }
        first_of[i] = map_get(&first_of_key, key);
    }
    if (!engine_each(engine, firsts.count, explain_lone_failure, &firsts, err))
        return false;
    for (size_t i = 0; i < tests.count; i++)
        if (first_of[i] != tests.items[i] &&
            clean_count_samples(engine->clean, first_of[i], is_lone_pass))
            LIST_PUSH(engine->arena, &rest, tests.items[i]);
    return engine_each(engine, rest.count, explain_lone_failure, &rest, err);
}

/* Most tests that fail only alone need what other tests do. One process with no shortcut, no other
 * worker and the seed that they passed with shows that for all of them at once. */
static bool find_dependent(struct engine *engine, struct ids all, struct bitset dependent,
                           struct error *err)
{
    struct trial trial = { .tests = tests_with(engine, all, is_lone_red, is_suite_red),
                           .whole_suite = true,
                           .seed_step = FIRST_SEED_STEP };
    if (trial.tests.count < 2)
        return true;
    if (!trial_run(engine, engine->workers, &trial, err))
        return false;
    for (size_t i = 0; i < trial.tests.count; i++)
        if (outcome_catches(trial.results[i].outcome))
            bitset_add(dependent, trial.tests.items[i]);
        else
            clean_change(engine->clean, trial.tests.items[i])->needs = NEEDS_NO_TEST;
    return true;
}

/* Which of the order-dependent tests pass with only their own files. */
static bool find_needs(struct engine *engine, struct ids tests, struct error *err)
{
    const struct matrix *matrix = engine->matrix;
    struct ids needy = { 0 }, all = ids_up_to(engine->arena, matrix->tests.count);
    for (size_t i = 0; i < tests.count; i++) {
        const struct test *test = &matrix->tests.items[tests.items[i]];
        if (test_stability(test) == STABILITY_ORDER_DEPENDENT && test->needs == NEEDS_ANY_TEST)
            LIST_PUSH(engine->arena, &needy, tests.items[i]);
    }
    struct trial trial = { .tests = matrix_tests_of_same_files(engine->arena, matrix, needy, all),
                           .whole_suite = true,
                           .seed_step = FIRST_SEED_STEP };
    /* Their files hold no other test, or all of them. */
    if (trial.tests.count == needy.count || trial.tests.count == all.count)
        return true;
    if (!trial_run(engine, engine->workers, &trial, err))
        return false;
    for (size_t i = 0; i < needy.count; i++) {
        if (trial.results[ids_find(trial.tests, needy.items[i])].outcome == OUTCOME_PASS)
            clean_change(engine->clean, needy.items[i])->needs = NEEDS_ITS_FILE;
        clean_sum_up(engine->clean, needy.items[i]);
    }
    return true;
}

/* A test that failed in the traced run of the suite is excused only if it fails so again, and
 * passes with the same seed and no tracing. */
static bool excuse_tracing(struct engine *engine, struct ids all, struct error *err)
{
    struct ids tests = tests_with(engine, all, is_traced_suite_red, NULL);
    for (int traced = 1; traced >= 0 && tests.count; traced--) {
        struct trial trial = {
            .tests = tests, .whole_suite = true, .trace = traced, .seed_step = FIRST_SEED_STEP + 1
        };
        if (!trial_run(engine, engine->workers, &trial, err))
            return false;
        tests.count = 0;
        for (size_t i = 0; i < trial.tests.count; i++)
            if (outcome_catches(trial.results[i].outcome) == traced)
                tests.items[tests.count++] = trial.tests.items[i];
    }
    for (size_t i = 0; i < tests.count; i++) {
        clean_drop_samples(engine->clean, tests.items[i], is_traced_suite_red);
        clean_add_sample(
            engine->clean, tests.items[i],
            (struct sample){ OUTCOME_PASS, FIRST_SEED_STEP + 1, NAN, .in_suite = true });
    }
    return true;
}

bool flake_triage(struct engine *engine, struct error *err)
{
    struct ids all = { 0 }, others = { 0 };
    size_t count = engine->matrix->tests.count;
    struct bitset dependent = bitset_new(engine->arena, count);
    for (uint32_t t = 0; t < count; t++)
        if (clean_needs_triage(engine->clean, t))
            LIST_PUSH(engine->arena, &all, t);
    progress_note(engine->progress, "finding out why %zu test%s failed in only some clean runs",
                  all.count, text_plural(all.count));
    if (!excuse_tracing(engine, all, err) || !find_dependent(engine, all, dependent, err))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (!bitset_has(dependent, all.items[i]))
            LIST_PUSH(engine->arena, &others, all.items[i]);
    if (!check_crowding(engine, others, err))
        return false;
    if (!explain_lone_failures(engine, tests_with(engine, others, is_lone_red, is_suite_red), err))
        return false;
    for (uint32_t t = 0; t < count; t++) {
        clean_change(engine->clean, t)->triaged = true;
        clean_sum_up(engine->clean, t);
    }
    return find_needs(engine, all, err);
}
