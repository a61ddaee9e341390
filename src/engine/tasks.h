/* tasks.h: runs one task on one worker. It writes only to the task. */
#ifndef KILLRATE_ENGINE_TASKS_H
#define KILLRATE_ENGINE_TASKS_H

#include "engine/trial.h"

/* The results come from the worker's scratch arena. If it fails, the task is `stopped`, and holds
 * the results that were final by then. */
bool task_run(struct engine *engine, struct worker *worker, struct task *task, struct error *err);

/* The kinds that have a file of their own. */
bool cells_run(struct engine *engine, struct worker *worker, struct task *task, struct error *err);
bool cells_confirm(struct engine *engine, struct worker *worker, struct task *task,
                   struct error *err);
bool recheck_run(struct engine *engine, struct worker *worker, struct task *task,
                 struct error *err);
/* For a task that has run: sets its `failing`, by its red results on clean code. */
bool recheck_clean_results(struct engine *engine, struct worker *worker, struct task *task,
                           struct error *err);
bool control_run_check(struct engine *engine, struct worker *worker, struct task *task,
                       struct error *err);

#endif
