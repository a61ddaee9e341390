/* control_run.h: the control run. On clean code, a shortcut must leave a test's outcome and the
 * lines that it executes as they are when it runs alone. */
#ifndef KILLRATE_ENGINE_CONTROL_RUN_H
#define KILLRATE_ENGINE_CONTROL_RUN_H

#include "engine/engine.h"

/* Raises each test's `least` isolation to the first level that holds for it. */
bool control_run_check(struct engine *engine, struct error *err);

#endif
