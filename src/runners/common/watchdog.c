#include "runners/common/watchdog.h"

#include <math.h>
#include <time.h>

#include "base/clock.h"

enum { TICK_MS = 25, MOST_IF_RUNNABLE = 20, MOST_IF_QUEUED = 3 };
/* A metered process is looked at after this long, and then ever less often. */
enum { FIRST_TICK_MS = 2, TICKS_OF_TIME_SPENT = 4 };

void watchdog_restart(struct watchdog *watchdog, struct limit limit)
{
    watchdog->limit = limit;
    watchdog->since_ms = clock_ms();
    watchdog->sampled_ms = 0;
}

/* 0 if it is not known. */
static double cpu_ms_of(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

/* The queue is first read at half the limit, so that quick tests never pay for reading it. Its
 * share of the time since then stands for its share of the whole. */
static bool is_past_wall(struct watchdog *watchdog, const struct process *process, double now_ms)
{
    double spent_ms = now_ms - watchdog->since_ms, wall_ms = watchdog->limit.wall_ms;
    if (spent_ms > wall_ms / 2 && !watchdog->sampled_ms) {
        watchdog->sampled_ms = now_ms;
        watchdog->queued_ms = process_queued_ms(process);
        return false;
    }
    if (spent_ms <= wall_ms)
        return false;
    double queued_ms = fmax(0, process_queued_ms(process) - watchdog->queued_ms);
    return spent_ms > MOST_IF_QUEUED * wall_ms ||
           spent_ms * (1 - queued_ms / (now_ms - watchdog->sampled_ms)) > wall_ms;
}

static bool is_overdue(struct watchdog *watchdog, const struct process *process)
{
    double now_ms = clock_ms(), spent_ms = now_ms - watchdog->since_ms;
    struct limit limit = watchdog->limit;
    pid_t pid = watchdog->pid;
    if (pid <= 0)
        return is_past_wall(watchdog, process, now_ms);
    watchdog->used_ms = watchdog->meters ? cpu_ms_of(pid) : 0;
    if (watchdog->used_ms > limit.cpu_ms || (spent_ms > limit.cpu_ms && process_is_deadlocked(pid)))
        return true;
    return is_past_wall(watchdog, process, now_ms) &&
           (spent_ms > MOST_IF_RUNNABLE * limit.wall_ms || !process_is_runnable(pid));
}

static double tick_ms(const struct watchdog *watchdog)
{
    double part_ms = (clock_ms() - watchdog->since_ms) / TICKS_OF_TIME_SPENT;
    return watchdog->meters ? fmin(TICK_MS, fmax(FIRST_TICK_MS, part_ms)) : TICK_MS;
}

bool watchdog_wait(struct watchdog *watchdog, struct process *process, int fd,
                   enum process_wake *wake, struct error *err)
{
    do {
        if (!process_wait(process, fd, tick_ms(watchdog), wake, err))
            return false;
        if (*wake == WAKE_TIMEOUT && watchdog->update)
            watchdog->update(watchdog, watchdog->context);
    } while (*wake == WAKE_TIMEOUT && !is_overdue(watchdog, process));
    return true;
}

bool watchdog_run(struct watchdog *watchdog, struct arena *arena, const struct launch *launch,
                  struct process_result *result, struct error *err)
{
    struct process *process;
    enum process_wake wake = WAKE_ENDED;
    *result = (struct process_result){ .end = PROCESS_STOPPED, .output = "", .out.data = "" };
    if (!process_open(launch, &process, err))
        return false;
    watchdog_restart(watchdog, watchdog->limit);
    bool ok = watchdog_wait(watchdog, process, -1, &wake, err);
    process_close(arena, process, result);
    if (ok && wake == WAKE_TIMEOUT)
        result->end = PROCESS_TIMED_OUT;
    return ok || FAIL_WRAP(err, "'%s'", launch->argv.items[0]);
}
