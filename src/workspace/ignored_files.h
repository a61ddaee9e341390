/* ignored_files.h: what git ignores is copied with the project, since tests may need it. */
#ifndef KILLRATE_WORKSPACE_IGNORED_FILES_H
#define KILLRATE_WORKSPACE_IGNORED_FILES_H

#include "base/progress.h"
#include "base/project.h"

/* Warns if that is much, names the largest part, and says how to leave it out. */
void ignored_files_warn(const struct project *project, struct progress *progress);

#endif
