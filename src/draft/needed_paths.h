/* needed_paths.h: what a measurement of a Python project must be able to read. */
#ifndef KILLRATE_DRAFT_NEEDED_PATHS_H
#define KILLRATE_DRAFT_NEEDED_PATHS_H

#include "runners/runner.h"

/* Adds the project, its git folder, and the tests' Python with its packages. Sets --python to that
 * interpreter, since a shim that leads to it may need other files. */
bool needed_paths_add(struct arena *arena, const struct runner *runner,
                      const struct project *project, struct settings *settings,
                      struct strings *paths, struct error *err);

#endif
