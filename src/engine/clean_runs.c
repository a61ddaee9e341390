#include "engine/clean_runs.h"

#include <math.h>

#include "engine/balance.h"
#include "engine/reach.h"
#include "engine/samples.h"

/* Lone runs are handed to workers in pieces of about this clean time or this many tests. */
enum { PIECE_MS = 1000, PIECE_TESTS = 200 };

/* One clean trial, whose results become samples. */
struct pass {
    struct engine *engine;
    struct trial trial;
};

static void observe_pass(void *context, const struct event *event)
{
    struct engine *engine = ((struct pass *)context)->engine;
    if (event->kind == EVENT_TEST || event->kind == EVENT_RESULT)
        return;
    uint32_t t = event->test ? map_get(&engine->matrix->test_ids, event->test) : NOT_FOUND;
    pthread_mutex_lock(&engine->lock);
    reach_add(engine->reach, event);
    if (event->kind == EVENT_FIXTURE)
        samples_add_fixture(engine->samples, engine->matrix, event);
    if (t != NOT_FOUND)
        engine->samples->tests.items[t].fingerprint += reach_fingerprint(engine->reach, event);
    for (size_t i = 0; event->kind == EVENT_CONTENDS && i < engine->matrix->tests.count; i++)
        engine->profiles[i].contends |= !event->test || i == t;
    pthread_mutex_unlock(&engine->lock);
}

static bool run_pass(struct engine *engine, struct worker *worker, size_t number, void *context,
                     struct error *err)
{
    struct pass pass = { engine, ((const struct trial *)context)[number] };
    struct trial *trial = &pass.trial;
    trial->observe = observe_pass;
    trial->context = &pass;
    for (size_t i = 0; trial->trace && i < trial->tests.count; i++)
        engine->samples->tests.items[trial->tests.items[i]].fingerprint = 0;
    if (!trial_run(engine, worker, trial, err))
        return false;
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < trial->tests.count; i++) {
        uint32_t t = trial->tests.items[i];
        struct result result = trial->results[i];
        samples_add(engine->samples, t,
                    (struct sample){ result, trial->whole_suite, engine->jobs > 1 });
        if (!trial->whole_suite && result.ms > engine->profiles[t].alone_ms)
            engine->profiles[t].alone_ms = result.ms;
        if (trial->trace && result.outcome == OUTCOME_UNKNOWN)
            reach_doubt(engine->reach, t);
    }
    pthread_mutex_unlock(&engine->lock);
    progress_step(engine->progress);
    return true;
}

void clean_runs_add_suite(struct engine *engine, struct passes *passes)
{
    const struct abilities *can = &engine->suite.can;
    bool must_trace = !can->isolate && abilities_trace(can);
    /* The first pass and the lone one are two of the repeats. */
    for (uint32_t step = 2; step + can->isolate <= engine->repeats || (must_trace && step == 2);
         step++)
        LIST_PUSH(engine->arena, passes,
                  (struct trial){ .tests = ids_up_to(engine->arena, engine->matrix->tests.count),
                                  .whole_suite = true,
                                  .seed_step = step,
                                  .trace = must_trace && step == 2 });
}

/* Pieces end with their file, which a runner may load once for all of its tests. */
void clean_runs_add_lone(struct engine *engine, struct ids tests, struct passes *passes)
{
    const struct test *all = engine->matrix->tests.items;
    struct trial piece = { .isolation = ISOLATION_COLD,
                           .trace = abilities_trace(&engine->suite.can) };
    struct passes pieces = { 0 };
    LIST_OF(double) times = { 0 };
    double piece_ms = 0;
    for (size_t i = 0; engine->suite.can.isolate && i < tests.count; i++) {
        const struct test *test = &all[tests.items[i]];
        LIST_PUSH(engine->arena, &piece.tests, tests.items[i]);
        piece_ms += fmax(0, test->cost_ms) + test->setup_ms +
                    (engine->suite.can.shortcuts ? 0 : engine->startup_ms);
        if (i + 1 < tests.count && text_equal(test->file, all[tests.items[i + 1]].file) &&
            piece_ms < PIECE_MS && piece.tests.count < PIECE_TESTS)
            continue;
        LIST_PUSH(engine->arena, &pieces, piece);
        LIST_PUSH(engine->arena, &times, piece_ms);
        piece.tests = (struct ids){ 0 };
        piece_ms = 0;
    }
    struct ids order = balance_long_first(engine->arena, times.items, times.count, 2 * PIECE_MS);
    for (size_t i = 0; i < pieces.count; i++)
        LIST_PUSH(engine->arena, passes, pieces.items[order.items[i]]);
}

bool clean_runs_run(struct engine *engine, const char *label, struct passes passes,
                    struct error *err)
{
    progress_begin(engine->progress, label, passes.count);
    bool ok = engine_each(engine, passes.count, run_pass, passes.items, err);
    progress_end(engine->progress);
    return ok;
}
