/* fake_engine.h: a whole measurement with a fake runner, in an empty folder and without a store. */
#ifndef KILLRATE_TESTS_FAKE_ENGINE_H
#define KILLRATE_TESTS_FAKE_ENGINE_H

#include "engine/engine.h"

/* With one worker, all clean runs first, and five repeats. Returns what the clean runs showed. */
const struct clean *measure_with(const struct runner *runner, struct matrix *matrix,
                                 long long audit_cells);

#endif
