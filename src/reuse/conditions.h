/* conditions.h: everything besides the project's own files that can change a result. */
#ifndef KILLRATE_REUSE_CONDITIONS_H
#define KILLRATE_REUSE_CONDITIONS_H

#include "runners/runner.h"

extern const struct option conditions_options[];

/* Sets `options`, `environment` and `parts`. The runner must have started. */
void conditions_take(const struct runner *runner, const struct suite *suite,
                     struct run_inputs *inputs);
/* What differs between two runs, in a few words: "--seed, $TZ". Empty if nothing is known to. */
char *conditions_compare(struct arena *arena, const struct run_inputs *a,
                         const struct run_inputs *b);

#endif
