/* proposal.h: the gate that `select` chooses and `apply --keep-list` then makes. The reports
 * promise this very gate. No I/O. */
#ifndef KILLRATE_POLICY_PROPOSAL_H
#define KILLRATE_POLICY_PROPOSAL_H

#include "analysis/ranking.h"
#include "analysis/select.h"
#include "policy/lists.h"

/* Where a test would be afterwards. */
enum placement {
    PLACEMENT_CHOSEN,
    PLACEMENT_STAYS, /* in the gate whatever the list says */
    PLACEMENT_NIGHTLY,
    PLACEMENT_ATTIC,
    PLACEMENT_FROZEN,
    PLACEMENT_COUNT,
};

struct proposal {
    const struct ranking *ranking;
    const struct selector *selector;
    double budget;    /* the limit as it was given */
    struct goal goal; /* with what is left of the budget for the list */
    struct choice choice;
    struct ids gate;            /* the choice and the tests that stay, sorted */
    enum placement *placements; /* for each test */
    const char **needed;        /* as needed_reasons gives them */
    size_t counts[PLACEMENT_COUNT];
    /* Start-up is the part of a run of the suite that no test accounts for, and 0 if it is not
     * known. The other two include it. Where tests are not timed, these count tests. */
    double startup_ms, gate_ms, suite_ms;
};

/* `goal` has the whole budget, which also pays for the tests that stay and, if `pays_startup`, for
 * the runner's start. */
struct proposal *proposal_new(struct arena *arena, const struct ranking *ranking,
                              const struct selector *selector, const struct lists *lists,
                              struct goal goal, bool pays_startup);
/* "gate", "nightly", "attic" or "frozen". */
const char *placement_name(enum placement placement);

#endif
