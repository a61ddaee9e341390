#include "runners/python/call_limits.h"

/* A test that makes more than MOST_CLEAN_CALLS meets its limit of time first. */
enum { HANG_CALLS = 2000, HANG_CALLS_TIMES = 100, MOST_CLEAN_CALLS = 1000000 };

void call_limits_open(struct arena *arena, struct call_limits *limits)
{
    *limits = (struct call_limits){ .lock = PTHREAD_MUTEX_INITIALIZER, .arena = arena_new() };
    arena_adopt(arena, limits->arena);
}

void call_limits_learn(struct call_limits *limits, const char *test, long long calls)
{
    uint32_t count = calls > 0 && calls < MOST_CLEAN_CALLS ? (uint32_t)calls : MOST_CLEAN_CALLS;
    pthread_mutex_lock(&limits->lock);
    uint32_t before = map_get(&limits->clean_calls, test);
    if (before == NOT_FOUND || count > before)
        map_put(limits->arena, &limits->clean_calls, arena_strdup(limits->arena, test), count);
    pthread_mutex_unlock(&limits->lock);
}

uint32_t call_limits_get(struct call_limits *limits, const char *test)
{
    pthread_mutex_lock(&limits->lock);
    uint32_t clean = map_get(&limits->clean_calls, test);
    pthread_mutex_unlock(&limits->lock);
    return clean < MOST_CLEAN_CALLS ? HANG_CALLS + HANG_CALLS_TIMES * clean : 0;
}
