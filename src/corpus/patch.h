/* patch.h: lands a unified diff on the project's files, as a mutant's edits. */
#ifndef KILLRATE_CORPUS_PATCH_H
#define KILLRATE_CORPUS_PATCH_H

#include "corpus/corpus.h"
#include "formats/diff.h"

/* Gives the mutant the edits and its proof, or rejects it, so set its origin first. A hunk lands at
 * the line that it names, or else at the one place where its lines stand; line ends do not matter.
 * Failing that, up to `fuzz` lines of context at each end may differ. Paths count from the
 * project's root or the git root, perhaps after one leading folder. To undo a change, call
 * diff_reverse first. */
void patch_land(struct corpus *corpus, const struct diff *diff, size_t fuzz, struct mutant *mutant);

#endif
