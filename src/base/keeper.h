/* keeper.h: the process between killrate and a child. It adopts the child's orphans, and ends them
 * all when the child ends or killrate lets go. Only process.c uses it. */
#ifndef KILLRATE_BASE_KEEPER_H
#define KILLRATE_BASE_KEEPER_H

#include "base/process.h"

struct keeper_plan {
    const char *program, *folder;
    char *const *argv, *const *env;
    size_t memory_mb;
    bool foreground;
    int fds[PROCESS_FIRST_FD + PROCESS_MAX_FDS]; /* the child's descriptors 0, 1, ... */
    size_t fd_count;
    int lifeline; /* a socket: its closing ends all, and the report goes out through it */
};

struct keeper_report {
    int start_errno; /* not 0 if the program could not be started */
    int status;      /* as from wait */
    double cpu_ms;
    size_t peak_mb;
};

/* Call it straight after fork. It takes no lock, so the parent may have threads. */
_Noreturn void keeper_run(const struct keeper_plan *plan);

#endif
