/* frameworks.h: what a Python project's files show of how its tests are run. */
#ifndef KILLRATE_RUNNERS_PYTHON_FRAMEWORKS_H
#define KILLRATE_RUNNERS_PYTHON_FRAMEWORKS_H

#include "base/project.h"

/* Whether it has test cases, and neither settings for pytest nor a test that needs pytest. */
bool python_has_only_cases(const struct project *project);
/* Whether the file at `path`, from the root, exists and holds one of the texts, divided by '|'. */
bool python_file_mentions(const struct project *project, const char *path, const char *texts);

#endif
