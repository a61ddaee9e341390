/* launcher.h: a server that starts any program for a worker. Starting a process from killrate
 * copies its page tables twice, which costs as much as a quick test. The launcher is killrate's own
 * program, taken over before main, and starts each with vfork. It answers as a fork server does. */
#ifndef KILLRATE_RUNNERS_NATIVE_LAUNCHER_H
#define KILLRATE_RUNNERS_NATIVE_LAUNCHER_H

#include "base/process.h"

/* Starts the launcher, once it is given its socket as the first of `fds`. */
struct launch launcher_launch(struct arena *arena);
/* The words of a request to start that. Its stderr will go to its stdout. */
struct strings launcher_request(struct arena *arena, const struct launch *launch);

#endif
