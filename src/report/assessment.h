/* assessment.h: all that the terminal, the job summary, the page and `why` base their claims on,
 * and what it means for one test. No I/O. */
#ifndef KILLRATE_REPORT_ASSESSMENT_H
#define KILLRATE_REPORT_ASSESSMENT_H

#include "policy/ledger.h"
#include "policy/proposal.h"
#include "report/doubts.h"

struct assessment {
    const struct ranking *ranking;
    struct ledger ledger;
    struct doubts doubts;
    const struct proposal *proposal;
    const char *budget; /* of the proposal, as `select` takes it */
    /* " --store FILE" and " --budget-ms N", if later commands must repeat them; else "". */
    const char *store_option, *verdict_option;
};

/* Whether the run is grounds for its proposal, and some test would leave the gate. */
bool assessment_proposes(const struct assessment *assessment);
/* How many tests have a verdict, and stay in the gate only since they cannot be left out safely. */
size_t assessment_tied_tests(const struct assessment *assessment);
/* What the test's verdict means, and what follows for it. */
const char *assessment_advice(struct arena *arena, const struct assessment *assessment,
                              uint32_t test);
/* The owner, reason and expiry of the test's freeze, or NULL. */
const char *assessment_freeze(struct arena *arena, const struct assessment *assessment,
                              uint32_t test);

#endif
