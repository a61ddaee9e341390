/* cargo_linked.h: which packages of a workspace are no part of a test program. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_LINKED_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_LINKED_H

#include "runners/native/toolchain.h"

/* Adds their Rust files to each program's `unlinked`. The build's `base` is the workspace's root.
 */
bool cargo_add_unlinked(struct build *build, struct catalog *catalog, struct error *err);

#endif
