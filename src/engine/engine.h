/* engine.h: a runner with its workers. It runs the tasks that a plan gives out, and judges none. */
#ifndef KILLRATE_ENGINE_ENGINE_H
#define KILLRATE_ENGINE_ENGINE_H

#include <pthread.h>

#include "plan/plan.h"
#include "runners/runner.h"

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
    double timeout_ms;     /* for each test; 0 to derive it */
    double prepare_ms;     /* what the copy and the runner's builds took */
    double build_ms;       /* as in struct prepared */
    double planned_cpu_ms; /* process_all_cpu_ms when its plan was made; 0 if that needs none */

    struct clean *clean; /* after the first run of the suite */

    pthread_mutex_t lock;      /* guards `clean`, the plan, the matrix's results and the store */
    pthread_mutex_t contended; /* held while a test that contends runs */
    /* Called under `lock` once a task is recorded; may be NULL. */
    bool (*commit)(void *context, const struct task *task, struct error *err);
    void *commit_context;
};

extern const struct option engine_options[];

/* Starts the runner and copies the project. `jobs` may be 0, for one for each core. The engine must
 * be closed even if this fails. */
bool engine_open(struct engine *engine, const struct runner *runner, struct matrix *matrix,
                 const struct project *project, const struct settings *settings, size_t jobs,
                 struct progress *progress, struct error *err);
/* Prepares the matrix's mutants, and opens the workers. */
bool engine_prepare(struct engine *engine, struct error *err);
void engine_close(struct engine *engine);

/* Calls `work` once for each number below `count`, in order, on up to `jobs` workers. The worker's
 * scratch arena is reset after each call. The first failure ends it. */
typedef bool engine_work(struct engine *engine, struct worker *worker, size_t number, void *context,
                         struct error *err);
bool engine_each(struct engine *engine, size_t count, engine_work *work, void *context,
                 struct error *err);

/* The first run of the suite. Sets `clean` and lists the tests in the matrix. The caller gives the
 * packed `events`, or those of an earlier run, to clean_take_first. */
bool engine_discover(struct engine *engine, bool trace, struct bytes *events, double *suite_ms,
                     struct error *err);
/* Fails, with the reason, unless some test passes reliably on clean code. */
bool engine_check_some_pass(const struct engine *engine, struct error *err);
/* For PLAN_RESET: each worker sets up anew, and runs --reset-command if that is given. */
bool engine_reset(struct engine *engine, struct error *err);
/* Runs the plan's tasks on up to `jobs` workers until it gives another answer than a task. */
bool engine_follow(struct engine *engine, struct plan *plan, enum plan_answer *answer,
                   struct error *err);

#endif
