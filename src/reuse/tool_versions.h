/* tool_versions.h: a hash of the tools and packages, for runners that cannot tell their own. */
#ifndef KILLRATE_REUSE_TOOL_VERSIONS_H
#define KILLRATE_REUSE_TOOL_VERSIONS_H

#include "reuse/scope.h"

/* Asks the usual tool of each language in the project for its version, and lists what is installed
 * in the dependency folders at the project's root and above. */
uint64_t tool_versions_hash(const struct reuse_scope *scope);

#endif
