/* execution.h: runs a test program once, afresh or from a fork server, and judges how it ended. */
#ifndef KILLRATE_RUNNERS_NATIVE_EXECUTION_H
#define KILLRATE_RUNNERS_NATIVE_EXECUTION_H

#include "runners/common/watchdog.h"
#include "runners/native/toolchain.h"
#include "switch/switch_memory.h"

struct execution {
    struct arena *arena;
    const struct program *program;
    struct launch launch;
    struct limit limit;
    bool limit_each;              /* the limit starts again whenever a test begins or ends */
    bool has_short_stack;         /* see short_stack.h */
    struct switch_memory *memory; /* NULL for a build without the switch */
    bool may_fork;                /* it need not be a new process */
    /* Past either, it counts as out of time; 0 for no such limit. */
    uint64_t most_visits;
    double most_cpu_ms;
    /* Filled in. */
    bool forked;
    struct transcript transcript;
    size_t seen_events;    /* of that, when the limit last started */
    double earlier_cpu_ms; /* what the process had used by then */
    struct process_result result;
};

bool execution_run(struct execution *execution, struct error *err);
/* For a watchdog's `update`: restarts it for `limit_each`, and ends its time after too much work.
 */
void execution_follow(struct execution *execution, struct watchdog *watchdog);
/* The visits to all counters. */
uint64_t execution_visits(const struct execution *execution);
/* The result of the test `name`, or of the whole program if that is NULL. With `alone`, the test is
 * all that the process ran, so it answers for the way that the process ended. */
struct event execution_judge(const struct execution *execution, const char *name, bool alone);
/* Whether the file holds those bytes. */
bool program_file_holds(const char *path, const char *mark);
/* Such a program maps more memory than any cap allows. */
bool program_is_sanitized(const char *path);

/* One worker's fork servers: programs of the switched build that wait at the start of main, and the
 * launcher for those that cannot. */
struct fork_servers {
    struct arena *arena;
    LIST_OF(struct fork_server *) all;
    struct map places;
    struct fork_server *launcher; /* NULL until it is needed */
    size_t running;
};

/* Runs it with the mutant on, or with none for NOT_FOUND. It gets a fork if it may, and if the
 * program has not passed the counter before main. */
bool fork_servers_run(struct fork_servers *servers, struct execution *execution, uint32_t mutant,
                      uint32_t counter, struct error *err);
void fork_servers_close(struct fork_servers *servers);

#endif
