/* rust_modules.h: a Rust file may be test code by how another file declares it. */
#ifndef KILLRATE_CORPUS_RUST_MODULES_H
#define KILLRATE_CORPUS_RUST_MODULES_H

#include "base/text.h"

/* Whether the file, or a module above it, is declared only under #[cfg(test)]. The path is
 * absolute. */
bool rust_module_is_for_tests(struct arena *arena, const char *path);

#endif
