/* sandbox.h: confines code that nobody has read, with bubblewrap. */
#ifndef KILLRATE_DRAFT_SANDBOX_H
#define KILLRATE_DRAFT_SANDBOX_H

#include "base/process.h"
#include "base/settings.h"

extern const struct option sandbox_options[];

/* Fails with a next step if bubblewrap is missing or cannot work here for the project at `top`,
 * unless the command line has
 * --no-sandbox. */
bool sandbox_check(struct arena *arena, const char *top, const struct settings *settings,
                   struct error *err);
/* A launch to add a program and its arguments to. That program gets no network, can write only
 * below `writable`, finds only `readable` and --keep-path in the home folder, and sees only the
 * variables that Python needs. With --no-sandbox, only the last holds. */
struct launch sandbox_launch(struct arena *arena, const struct settings *settings,
                             struct strings readable, const char *writable);

#endif
