/* cargo_incremental.h: keeps rustc's cache of the project's own code from one run to the next.
 * Such a cache serves only builds at one path, so each of the first worker's trees has its own. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_INCREMENTAL_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_INCREMENTAL_H

#include "runners/native/toolchain.h"

/* Before the clean build. */
void cargo_incremental_open(const struct build *build);
/* The tree's cache; NULL if none is kept for it. */
const char *cargo_incremental_folder(const struct build *build);
/* After a failed build. If its cache may be the cause, all are removed, and no later build of this
 * run has one. Returns whether that was so. */
bool cargo_incremental_give_up(const struct build *build);

#endif
