/* cargo_dependencies.h: compiles a Rust project's dependencies once, and not for each tree and run.
 * A tree's target folder starts as a copy of the clean build's, and that as a copy of the one which
 * an earlier run kept in the project's cache. Cargo itself decides what it can use of it. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_DEPENDENCIES_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_DEPENDENCIES_H

#include "runners/native/toolchain.h"

const char *cargo_target_folder(const struct build *build);
/* Fills the tree's target folder if it has none yet, and then gives its sources the present time,
 * so that cargo compiles them again. Returns whether it did. */
bool cargo_dependencies_take(const struct build *build);
/* After a clean build with dependencies. `are_new` says that it had to compile some. */
bool cargo_dependencies_offer(const struct build *build, bool are_new, struct error *err);

#endif
