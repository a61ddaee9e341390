/* engine.h: a runner with its workers, and what the clean runs taught us about running each test.
 */
#ifndef KILLRATE_ENGINE_ENGINE_H
#define KILLRATE_ENGINE_ENGINE_H

#include <pthread.h>

#include "runners/runner.h"

struct profile {
    enum isolation least; /* the cheapest level at which it behaves as it does alone */
    double alone_ms;      /* its clean time alone, with all of its set-up */
    bool contends;        /* it must not run beside another such test */
};

struct engine {
    struct arena *arena;
    const struct runner *runner;
    struct suite suite;
    struct matrix *matrix;
    struct progress *progress;
    struct temp_root temp_root;
    struct worker *workers;
    size_t worker_count; /* those that are open */
    size_t jobs;         /* how many of them may work at once */
    uint32_t seed, repeats;
    double timeout_ms; /* for each test; 0 to derive it */

    /* From the baseline. */
    struct profile *profiles; /* for each test */
    double suite_ms;          /* one clean run of the whole suite, by the clock */
    double startup_ms;        /* the part of that which no test accounts for */
    struct reach *reach;
    struct samples *samples;

    pthread_mutex_t lock;      /* for what workers write to in common */
    pthread_mutex_t contended; /* held while a test that contends runs */
    /* Called under `lock` with each finished or corrected row; may be NULL. */
    bool (*commit)(void *context, uint32_t mutant, struct error *err);
    void *commit_context;
};

extern const struct option engine_options[];

/* Starts the runner, copies the project, prepares the matrix's mutants and opens the workers. The
 * engine must be closed even if this fails. */
bool engine_open(struct engine *engine, const struct runner *runner, struct matrix *matrix,
                 const struct project *project, const struct settings *settings,
                 struct progress *progress, struct error *err);
void engine_close(struct engine *engine);

/* Calls `work` once for each number below `count`, in order, on up to `jobs` workers. The worker's
 * scratch arena is reset after each call. The first failure ends it. */
typedef bool engine_work(struct engine *engine, struct worker *worker, size_t number, void *context,
                         struct error *err);
bool engine_each(struct engine *engine, size_t count, engine_work *work, void *context,
                 struct error *err);
bool engine_commit(struct engine *engine, uint32_t mutant, struct error *err);
/* The tests that run on mutants: all but those that the clean repeats found red. */
struct ids engine_sound_tests(struct arena *arena, const struct engine *engine);

#endif
