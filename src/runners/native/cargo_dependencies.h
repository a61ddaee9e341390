/* cargo_dependencies.h: compiles a Rust project's dependencies once, and not for each tree and run.
 * A tree's target folder starts from the clean build's. That starts from the one which an
 * earlier run kept in the project's cache, or else from the user's own. Cargo itself decides what
 * it can use of it. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_DEPENDENCIES_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_DEPENDENCIES_H

#include "runners/native/toolchain.h"

enum cargo_source { CARGO_FROM_NOTHING, CARGO_FROM_OUR_BUILD, CARGO_FROM_USER };

const char *cargo_target_folder(const struct build *build);
/* Has cargo build there, with rustc.sh. */
void cargo_add_target_env(const struct build *build, struct strings *env);
/* In the project's cache. */
const char *cargo_kept_path(const struct build *build, const char *name);
/* False if the project cannot be written. */
bool cargo_kept_make(const struct build *build);
/* Fills the tree's target folder if it has none yet, and then gives its sources the present time,
 * so that cargo compiles them again. */
enum cargo_source cargo_dependencies_take(struct build *build);
/* After a clean build with dependencies. `are_new` says that it had to compile some. */
bool cargo_dependencies_offer(const struct build *build, bool are_new, struct error *err);

#endif
