/* go_linked.h: asks Go which of the project's files are no part of each test program. */
#ifndef KILLRATE_RUNNERS_NATIVE_GO_LINKED_H
#define KILLRATE_RUNNERS_NATIVE_GO_LINKED_H

#include "runners/native/toolchain.h"

/* Sets each program's `unlinked`, unless it may start the Go tool or read Go source. */
bool go_find_unlinked(struct build *build, struct catalog *catalog, struct error *err);

#endif
