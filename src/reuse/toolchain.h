/* toolchain.h: a hash of the tools and packages, for runners that cannot tell their own. */
#ifndef KILLRATE_REUSE_TOOLCHAIN_H
#define KILLRATE_REUSE_TOOLCHAIN_H

#include "runners/runner.h"

/* Asks the usual tool of each language in the project for its version, and lists what is installed
 * in the dependency folders at the project's root and above. */
uint64_t toolchain_hash(const struct runner *runner, const struct suite *suite);

#endif
