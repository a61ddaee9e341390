/* process.h: child processes. None outlives its owner, even if killrate is killed: each runs under
 * a keeper that ends all of its descendants. Every wait fails on Ctrl-C. */
#ifndef KILLRATE_BASE_PROCESS_H
#define KILLRATE_BASE_PROCESS_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

enum { PROCESS_FIRST_FD = 3, PROCESS_MAX_FDS = 8 };

struct launch {
    struct strings argv; /* never goes through a shell; argv[0] is looked up on PATH */
    const char *folder;  /* NULL for ours */
    struct strings env;  /* changes to ours, the last winning: "NAME=value" sets, "NAME" removes */
    size_t memory_mb;    /* 0 for no cap */
    double timeout_ms;   /* for process_run; 0 for none */
    const char *input;   /* a file for stdin; NULL for /dev/null */
    bool foreground;     /* it gets our terminal, stdin, stderr and, without `on_stdout`, stdout */
    bool joins_stderr;   /* to stdout */
    bool keep_stdout;    /* gather all of stdout in the result, up to 1 GiB */
    /* Takes stdout as it comes. Returning false stops the process. */
    bool (*on_stdout)(void *context, const char *bytes, size_t size);
    void *context;
    int fds[PROCESS_MAX_FDS]; /* it gets these as descriptors 3, 4, ... */
    size_t fd_count;
};

enum process_end { PROCESS_EXITED, PROCESS_SIGNALED, PROCESS_TIMED_OUT, PROCESS_STOPPED };

struct process_result {
    enum process_end end;
    int code;           /* the exit code, or the signal */
    const char *output; /* the last 16 KiB or so of stderr, and of stdout unless that is kept */
    struct bytes out;   /* with keep_stdout */
    double wall_ms, cpu_ms;
    size_t peak_mb;
};

/* Runs to the end or the timeout. False only if it could not be started, or on Ctrl-C. */
bool process_run(struct arena *arena, const struct launch *launch, struct process_result *result,
                 struct error *err);
static inline bool process_succeeded(const struct process_result *result)
{
    return result->end == PROCESS_EXITED && result->code == 0;
}
/* Runs, and fails with "`what` failed" and the program's last lines unless it exits with 0. */
bool process_check(struct arena *arena, const struct launch *launch, const char *what,
                   struct process_result *result, struct error *err);

/* For processes that we talk to. */
struct process;
enum process_wake { WAKE_READABLE, WAKE_ENDED, WAKE_TIMEOUT };

bool process_open(const struct launch *launch, struct process **process, struct error *err);
/* Waits until `fd` (-1 for none) can be read, the process ends, or `timeout_ms` (negative for no
 * limit) pass. Takes the process's output meanwhile. */
bool process_wait(struct process *process, int fd, double timeout_ms, enum process_wake *wake,
                  struct error *err);
/* The tail of its output so far. */
const char *process_output(struct process *process);
/* Ends the descendants that have lost their parent, such as what an ended fork left behind. */
void process_end_orphans(struct process *process);
/* Whether the process is running or waiting for a core, rather than for something to happen. */
bool process_is_runnable(pid_t pid);
/* The time that the threads of it and its living descendants have waited for a core, summed; 0
 * where the kernel does not tell. */
double process_queued_ms(const struct process *process);
/* The CPU time of killrate and of all that it has started, running or ended. */
double process_all_cpu_ms(void);
/* Whether its one thread waits, with no time limit, for a lock that only it could release. */
bool process_is_deadlocked(pid_t pid);
/* Ends whatever still runs and frees `process`, which may be NULL. So may `result`. */
void process_close(struct arena *arena, struct process *process, struct process_result *result);

#endif
