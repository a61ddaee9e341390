/* installed.h: tells when a Python or its installed packages have changed. */
#ifndef KILLRATE_RUNNERS_PYTHON_INSTALLED_H
#define KILLRATE_RUNNERS_PYTHON_INSTALLED_H

#include "base/project.h"

/* `folders` are its import path. */
uint64_t installed_hash(struct arena *arena, const struct project *project, const char *version,
                        struct strings folders);

#endif
