/* from_disk.h: the ways in which tests import the mutant from disk. If that fails, they find out
 * which tests' files are to blame. */
#ifndef KILLRATE_RUNNERS_PYTHON_FROM_DISK_H
#define KILLRATE_RUNNERS_PYTHON_FROM_DISK_H

#include "runners/python/task.h"

/* Ends the load that the last job has kept, unless it is the one for running `batch` in order. */
bool task_end_kept_load(struct python_job *task, struct test_batch batch, struct error *err);
bool task_run_cold(struct python_job *task, struct test_batch batch, struct error *err);
bool task_run_fresh(struct python_job *task, struct test_batch batch, struct error *err);
/* Loads all of the batch's files in one process, and runs the tests there one after another. */
bool task_run_in_order(struct python_job *task, struct test_batch batch, bool fresh,
                       struct error *err);

#endif
