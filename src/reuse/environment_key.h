/* environment_key.h: everything besides the project's own files that can change a result. */
#ifndef KILLRATE_REUSE_ENVIRONMENT_KEY_H
#define KILLRATE_REUSE_ENVIRONMENT_KEY_H

#include "reuse/scope.h"

extern const struct option environment_key_options[];

/* Sets `options`, `environment` and `parts`. The runner must have started. */
void environment_key_take(const struct reuse_scope *scope, struct run_inputs *inputs);
/* What differs between two runs, in a few words: "--seed, $TZ". Empty if nothing is known to. */
char *environment_key_compare(struct arena *arena, const struct run_inputs *a,
                              const struct run_inputs *b);

#endif
