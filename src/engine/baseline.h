/* baseline.h: runs the tests on clean code, to learn their stability, cost and reach, and how each
 * may be run. */
#ifndef KILLRATE_ENGINE_BASELINE_H
#define KILLRATE_ENGINE_BASELINE_H

#include "engine/trial.h"

/* The first clean pass: lists the tests in the matrix, and rejects generated mutants in files that
 * turn out to hold only tests. After it, trials can run on clean code. */
bool baseline_discover(struct engine *engine, struct error *err);
/* The other repeats, and the trace. After it, trials can run on mutants. */
bool baseline_repeat(struct engine *engine, struct error *err);

#endif
