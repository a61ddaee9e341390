/* real_changes.h: takes out of a diff what changes no code: comments, layout, and functions that
 * only moved. syntax/digest.h decides. */
#ifndef KILLRATE_REUSE_REAL_CHANGES_H
#define KILLRATE_REUSE_REAL_CHANGES_H

#include "corpus/changes.h"

/* As changes_since, less such hunks. A file that is left with none stays in the list. */
bool real_changes_since(struct arena *arena, const struct project *project, const char *ref,
                        struct changes *changes, struct error *err);

#endif
