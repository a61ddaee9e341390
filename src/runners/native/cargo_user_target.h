/* cargo_user_target.h: starts a target folder from the one that the user's own builds have filled.
 * That is only read. Its libraries are large, so they are linked to and not copied. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_USER_TARGET_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_USER_TARGET_H

#include "runners/native/toolchain.h"

/* `target` must not exist. False if the user has none, or if only a part of it was taken. */
bool cargo_user_target_take(struct build *build, const char *target);
/* Removes what cargo's messages of a whole build do not name, such as earlier versions. */
void cargo_user_target_prune(const struct build *build, const char *target, const char *messages);

#endif
