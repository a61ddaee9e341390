/* clock.h: elapsed time. */
#ifndef KILLRATE_BASE_CLOCK_H
#define KILLRATE_BASE_CLOCK_H

#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static inline double clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double clock_thread_cpu_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

/* Of this process, and of those that it has waited for. */
static inline double clock_cpu_ms(void)
{
    struct tms used;
    times(&used);
    return (double)(used.tms_utime + used.tms_stime + used.tms_cutime + used.tms_cstime) * 1e3 /
           (double)sysconf(_SC_CLK_TCK);
}

#endif
