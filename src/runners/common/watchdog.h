/* watchdog.h: tells when a test's time is up. A timeout counts as a kill, so a busy machine must
 * not cause one:
 *   - A process whose CPU time is watched is left to its CPU limit for as long as it wants a core,
 *     up to 20 times the wall limit.
 *   - Time that the processes spend in the queue for a core does not count, up to 3 times the wall
 *     limit. On an idle machine, or for a test that sleeps, that adds nothing. */
#ifndef KILLRATE_RUNNERS_COMMON_WATCHDOG_H
#define KILLRATE_RUNNERS_COMMON_WATCHDOG_H

#include "runners/runner.h"

struct watchdog {
    struct limit limit;
    pid_t pid;   /* the process whose CPU time is watched; 0 if there is only the clock */
    bool meters; /* we compare all of its CPU time with the limit; otherwise it does so itself */
    /* Called before each judgement. It may change the above, and restart. May be NULL. */
    void (*update)(struct watchdog *watchdog, void *context);
    void *context;

    /* Set by watchdog_restart, and as time passes. */
    double since_ms;
    double used_ms;               /* the CPU time of a metered process, as last read */
    double sampled_ms, queued_ms; /* when the time in the queue was first read, and what it was */
};

/* Counts from now. Call it before the first wait. */
void watchdog_restart(struct watchdog *watchdog, struct limit limit);
/* As process_wait, with WAKE_TIMEOUT once the time is up. It ends nothing. */
bool watchdog_wait(struct watchdog *watchdog, struct process *process, int fd,
                   enum process_wake *wake, struct error *err);
/* As process_run, with the watchdog's limit in place of the launch's. */
bool watchdog_run(struct watchdog *watchdog, struct arena *arena, const struct launch *launch,
                  struct process_result *result, struct error *err);

#endif
