/* git.h: asks git about the user's repository. Never changes it. */
#ifndef KILLRATE_BASE_GIT_H
#define KILLRATE_BASE_GIT_H

#include "base/error.h"
#include "base/text.h"

/* Runs git in `folder` with the arguments up to a NULL, and gives its stdout. Fails with git's own
 * last lines. */
bool git_run(struct arena *arena, const char *folder, struct bytes *answer, struct error *err, ...)
    __attribute__((sentinel));
/* The parts of an answer to a command with -z. */
struct strings git_split(struct arena *arena, struct bytes answer);
/* A path as git prints it, in the first `size` bytes: as it is, or in quotes with C escapes. */
char *git_unquote(struct arena *arena, const char *text, size_t size);

#endif
