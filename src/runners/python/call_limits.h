/* call_limits.h: ends a hang by counting the calls of the project's functions. For a quick test
 * that is far sooner than a limit on its time could be trusted. All workers share one. */
#ifndef KILLRATE_RUNNERS_PYTHON_CALL_LIMITS_H
#define KILLRATE_RUNNERS_PYTHON_CALL_LIMITS_H

#include <pthread.h>

#include "base/map.h"

struct call_limits {
    pthread_mutex_t lock;
    struct arena *arena;
    struct map clean_calls; /* by test: the most in any run on clean code */
};

void call_limits_open(struct arena *arena, struct call_limits *limits);
/* Takes the count of one run on clean code, which is 0 if it is not known. */
void call_limits_learn(struct call_limits *limits, const char *test, long long calls);
/* 0 for no limit. */
uint32_t call_limits_get(struct call_limits *limits, const char *test);

#endif
