#include "engine/shortcuts.h"

#include "engine/balance.h"
#include "engine/reach.h"
#include "engine/samples.h"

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

static bool check_piece(struct engine *engine, struct worker *worker, size_t number, void *context,
                        struct error *err)
{
    struct control *control = context;
    size_t first = number ? control->ends.items[number - 1] : 0;
    size_t count = control->ends.items[number] - first;
    struct trial trial = { .tests = { control->tests.items + first, count, count },
                           .isolation = control->level,
                           .patience = PATIENCE_LONGEST,
                           .trace = true,
                           .observe =
                               control->level == ISOLATION_ALONE ? observe_and_widen : observe,
                           .context = control };
    if (!trial_run(engine, worker, &trial, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t t = trial.tests.items[i];
        const struct test *test = &engine->matrix->tests.items[t];
        enum outcome expected = test->alone.passed ? OUTCOME_PASS : OUTCOME_SKIP;
        if (trial.results[i].outcome != expected ||
            control->fingerprints[t] != engine->samples->tests.items[t].fingerprint)
            engine->profiles[t].least = control->level + 1;
    }
    return true;
}

bool shortcuts_check(struct engine *engine, struct error *err)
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
