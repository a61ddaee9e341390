/* from_disk.h: the ways in which tests import the mutant from disk. If that fails, they find out
 * which tests' files are to blame. */
#ifndef KILLRATE_RUNNERS_PYTHON_FROM_DISK_H
#define KILLRATE_RUNNERS_PYTHON_FROM_DISK_H

#include "runners/python/task.h"

bool task_run_cold(struct python_job *task, struct test_batch batch, struct error *err);
bool task_run_fresh(struct python_job *task, struct test_batch batch, struct error *err);

#endif
