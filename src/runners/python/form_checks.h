/* form_checks.h: tests that check how the source is written, as by running black or flake8. They
 * fail on a mutant's spelling, which is no catch.
 *
 * A test is such a check if it passes on clean code, and fails once each source file ends with a
 * badly written statement that does nothing. That is asked when it first fails on a mutant, unless
 * its trace has shown that it opens no source file, or a control that the text is not the cause. */
#ifndef KILLRATE_RUNNERS_PYTHON_FORM_CHECKS_H
#define KILLRATE_RUNNERS_PYTHON_FORM_CHECKS_H

#include <pthread.h>

#include "runners/runner.h"

struct python_forms {
    pthread_mutex_t lock;
    struct arena *arena;
    struct map kinds;      /* by test id */
    struct mutant *untidy; /* NULL until it is needed */
};

typedef bool job_runner(struct worker *worker, const struct job *job, struct error *err);

void python_forms_open(struct arena *arena, struct python_forms *forms);
/* Has `run` do the job. Where a form check fails, its result becomes a pass; or unknown, if the
 * test also runs the project's code. */
bool python_forms_run(struct python_forms *forms, job_runner *run, struct worker *worker,
                      const struct job *job, struct error *err);

#endif
