/* cleanup.h: a command that runs once killrate is done with something, even if it is killed. */
#ifndef KILLRATE_BASE_CLEANUP_H
#define KILLRATE_BASE_CLEANUP_H

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

struct cleanup {
    pid_t pid; /* 0 if none is waiting */
    int lifeline;
};

/* The command runs only if the file at `path` exists by then. It gets our stderr. */
bool cleanup_arrange(struct cleanup *cleanup, const char *path, struct strings argv,
                     struct error *err);
/* Runs it now, and waits for it, also after Ctrl-C. */
void cleanup_run(struct cleanup *cleanup);

#endif
