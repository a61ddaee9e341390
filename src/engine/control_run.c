#include "engine/control_run.h"

#include "engine/balance.h"
#include "engine/reach.h"
#include "engine/samples.h"

/* A test that draws random numbers takes another path each time. If it is so quick that a slower
 * way would cost more than it does, it gets some more lone runs to take the shortcut's path. */
enum { QUICK_MS = 50, MORE_RUNS = 8 };

struct control {
    struct engine *engine;
    enum isolation level;
    struct ids tests;
    struct ids ends;        /* of each worker's piece of them */
    uint64_t *fingerprints; /* for each test of the matrix */
};

static void observe(void *context, const struct event *event)
{
    struct control *control = context;
    struct engine *engine = control->engine;
    uint32_t t = event->test ? map_get(&engine->matrix->test_ids, event->test) : NOT_FOUND;
    if (t != NOT_FOUND)
        control->fingerprints[t] += reach_fingerprint(engine->reach, event);
}

/* A test that takes another path each time may reach what either trace shows. */
static void observe_and_widen(void *context, const struct event *event)
{
    struct engine *engine = ((struct control *)context)->engine;
    observe(context, event);
    pthread_mutex_lock(&engine->lock);
    if (event->test)
        reach_add(engine->reach, event);
    pthread_mutex_unlock(&engine->lock);
}

static struct trial control_trial(struct control *control, struct ids tests)
{
    return (struct trial){ .tests = tests,
                           .isolation = control->level,
                           .limit_tier = LIMIT_LONGEST,
                           .trace = true,
                           .observe =
                               control->level == ISOLATION_SHARED ? observe : observe_and_widen,
                           .context = control };
}

/* Runs the tests as the clean repeats did, and keeps those that leave the shortcut's path again. */
static bool keep_strays(struct engine *engine, struct worker *worker, const struct control *control,
                        struct ids *strays, struct error *err)
{
    struct control lone = { .engine = engine, .level = ISOLATION_COLD };
    lone.fingerprints = ARENA_ARRAY(worker->scratch, uint64_t, engine->matrix->tests.count);
    struct trial trial = control_trial(&lone, *strays);
    if (!trial_run(engine, worker, &trial, err))
        return false;
    strays->count = 0;
    for (size_t i = 0; i < trial.tests.count; i++) {
        uint32_t t = trial.tests.items[i];
        if (lone.fingerprints[t] != control->fingerprints[t])
            strays->items[strays->count++] = t;
    }
    return true;
}

static bool check_piece(struct engine *engine, struct worker *worker, size_t number, void *context,
                        struct error *err)
{
    struct control *control = context;
    size_t first = number ? control->ends.items[number - 1] : 0;
    size_t count = control->ends.items[number] - first;
    struct trial trial =
        control_trial(control, (struct ids){ control->tests.items + first, count, count });
    if (!trial_run(engine, worker, &trial, err))
        return false;
    struct ids strays = { 0 };
    for (size_t i = 0; i < count; i++) {
        uint32_t t = trial.tests.items[i];
        const struct test *test = &engine->matrix->tests.items[t];
        enum outcome expected = test->alone.passed ? OUTCOME_PASS : OUTCOME_SKIP;
        bool strayed = control->fingerprints[t] != engine->samples->tests.items[t].fingerprint;
        if (trial.results[i].outcome != expected ||
            (strayed && test->cost_ms + test->setup_ms > QUICK_MS))
            engine->profiles[t].least = control->level + 1;
        else if (strayed)
            LIST_PUSH(worker->scratch, &strays, t);
    }
    for (int run = 0; run < MORE_RUNS && strays.count; run++)
        if (!keep_strays(engine, worker, control, &strays, err))
            return false;
    for (size_t i = 0; i < strays.count; i++)
        engine->profiles[strays.items[i]].least = control->level + 1;
    return true;
}

bool control_run_check(struct engine *engine, struct error *err)
{
    if (engine->suite.reference || !engine->suite.can.shortcuts)
        return true;
    struct arena *arena = arena_new();
    struct ids sound = engine_sound_tests(arena, engine);
    bool ok = true;
    for (enum isolation level = ISOLATION_SHARED; ok && level < ISOLATION_COLD; level++) {
        struct control control = { .engine = engine, .level = level };
        control.fingerprints = ARENA_ARRAY(arena, uint64_t, engine->matrix->tests.count);
        for (size_t i = 0; i < sound.count; i++)
            if (engine->profiles[sound.items[i]].least == level)
                LIST_PUSH(arena, &control.tests, sound.items[i]);
        control.ends = balance_cuts(arena, engine->matrix, control.tests, engine->jobs);
        ok = engine_each(engine, control.ends.count, check_piece, &control, err);
    }
    arena_free(arena);
    return ok;
}
