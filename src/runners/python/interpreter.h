/* interpreter.h: finds the Python that the project's tests run in. */
#ifndef KILLRATE_RUNNERS_PYTHON_INTERPRETER_H
#define KILLRATE_RUNNERS_PYTHON_INTERPRETER_H

#include "runners/runner.h"

extern const struct option python_options[];

/* --python, or else the first that will do of: the active environment, one in the project, and
 * those on PATH. It must have `package`, unless that is NULL. Sets the suite's `environment` from
 * its version and installed packages. */
bool python_find(struct suite *suite, const char *package, const char **program, struct error *err);

#endif
