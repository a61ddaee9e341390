/* since.h: the changes to Python files since a git REF, as a diff. */
#ifndef KILLRATE_DRAFT_SINCE_H
#define KILLRATE_DRAFT_SINCE_H

#include "base/project.h"

/* `diff` gets the edits to files that were there at REF, and `added` the paths of new files. Paths
 * count from the project's root. */
bool since_read(struct arena *arena, const struct project *project, const char *ref,
                struct bytes *diff, struct strings *added, struct error *err);

#endif
