/* Each worker's whole life: ask the plan for a task, run it, and hand back what came of it. */
#include "base/clock.h"
#include "base/interrupt.h"
#include "engine/tasks.h"

enum { CPU_PAUSE_MS = 1000 };

struct following {
    struct plan *plan;
    pthread_cond_t recorded;
    enum plan_answer answer; /* PLAN_TASK while there may be more */
    bool failed, broke;      /* the second by anything but a stop */
    double next_cpu_ms;      /* by the clock */
};

static void tell_user(struct engine *engine, struct plan *plan)
{
    struct strings notes = plan_take_notes(plan), warnings = plan_take_warnings(plan);
    for (size_t i = 0; i < notes.count; i++)
        progress_note(engine->progress, "%s", notes.items[i]);
    for (size_t i = 0; i < warnings.count; i++)
        progress_warn(engine->progress, "%s", warnings.items[i]);
    struct plan_status status = plan_status(plan);
    if (status.label)
        progress_show(engine->progress, status.label, status.done, status.total, status.left_ms);
}

static bool take_task(struct engine *engine, struct following *following, struct worker *worker,
                      struct task *task)
{
    while (!following->failed && following->answer == PLAN_TASK) {
        enum plan_answer answer =
            plan_next(following->plan, (uint32_t)worker->index, worker->scratch, task);
        tell_user(engine, following->plan);
        if (answer == PLAN_TASK) {
            pthread_cond_broadcast(&following->recorded);
            return true;
        }
        if (answer == PLAN_WAIT)
            pthread_cond_wait(&following->recorded, &engine->lock);
        else
            following->answer = answer;
    }
    return false;
}

static bool follow(struct engine *engine, struct worker *worker, size_t number, void *context,
                   struct error *err)
{
    (void)number;
    struct following *following = context;
    struct task task;
    bool ok = true;
    pthread_mutex_lock(&engine->lock);
    double ended_ms = clock_thread_cpu_ms();
    while (ok && take_task(engine, following, worker, &task)) {
        plan_spend(following->plan, clock_thread_cpu_ms() - ended_ms);
        pthread_mutex_unlock(&engine->lock);
        ok = task_run(engine, worker, &task, err) &&
             recheck_clean_results(engine, worker, &task, err);
        ended_ms = clock_thread_cpu_ms();
        pthread_mutex_lock(&engine->lock);
        plan_record(following->plan, &task);
        if (engine->planned_cpu_ms && clock_ms() > following->next_cpu_ms) {
            plan_note_cpu(following->plan, process_all_cpu_ms() - engine->planned_cpu_ms);
            following->next_cpu_ms = clock_ms() + CPU_PAUSE_MS;
        }
        following->broke |= !ok && err->kind != ERROR_INTERRUPTED;
        if (following->broke)
            plan_drop_unchecked(following->plan);
        tell_user(engine, following->plan);
        if (engine->commit)
            ok = engine->commit(engine->commit_context, &task, ok ? err : &(struct error){ 0 }) &&
                 ok;
        ok = ok && interrupt_check(err);
        arena_reset(worker->scratch);
    }
    following->failed |= !ok;
    pthread_cond_broadcast(&following->recorded);
    pthread_mutex_unlock(&engine->lock);
    if (engine->runner->release)
        engine->runner->release(worker);
    return ok;
}

bool engine_follow(struct engine *engine, struct plan *plan, enum plan_answer *answer,
                   struct error *err)
{
    struct following following = { plan, PTHREAD_COND_INITIALIZER, PLAN_TASK, false, false, 0 };
    bool ok = engine_each(engine, engine->jobs, follow, &following, err);
    progress_end(engine->progress);
    *answer = following.answer;
    return ok;
}
