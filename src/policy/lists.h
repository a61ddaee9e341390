/* lists.h: nightly.txt and attic.txt, which name the demoted tests. Any other test is in the gate.
 */
#ifndef KILLRATE_POLICY_LISTS_H
#define KILLRATE_POLICY_LISTS_H

#include "base/project.h"
#include "formats/keep_list.h"
#include "policy/batch.h"

enum tier { TIER_GATE, TIER_NIGHTLY, TIER_ATTIC, TIER_COUNT };

struct lists {
    struct keep_list listed[TIER_COUNT]; /* nothing for TIER_GATE */
    struct map tiers;                    /* under both readings of a line that may hold a comment */
};

bool lists_load(struct arena *arena, const struct project *project, struct lists *lists,
                struct error *err);
enum tier lists_tier(const struct lists *lists, const char *test);
/* Makes the tier's file list `tests`. Its lines that stay are kept as they are, with comments. */
bool lists_write(struct batch *batch, const struct project *project, const struct lists *lists,
                 enum tier tier, struct strings tests, struct error *err);
/* "gate", "nightly", "attic". */
const char *tier_name(enum tier tier);

#endif
