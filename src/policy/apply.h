/* apply.h: turns verdicts, or a keep list, into changes to the lists, the ledger and the bench. */
#ifndef KILLRATE_POLICY_APPLY_H
#define KILLRATE_POLICY_APPLY_H

#include "analysis/ranking.h"
#include "base/settings.h"
#include "policy/lists.h"

struct application {
    const struct project *project;
    const struct settings *settings;
    const struct ranking *ranking;
    const char *store;
    const struct ids *keep; /* the tests for the gate; NULL to go by the verdicts alone */
    struct ids unfit;       /* imported tests for which the runner has no id */
    const char *owner;      /* of new freezes; NULL for git's user */
};

struct action {
    const char *test;
    const char *from, *to; /* a tier's name; `to` may also be "frozen" or "gone" */
    const char *why;
};

struct plan {
    struct batch batch; /* commit it to carry the plan out */
    LIST_OF(struct action) actions;
    struct strings remarks;
    size_t tier_counts[TIER_COUNT], frozen; /* of the matrix's tests, afterwards */
};

/* Where the test goes; one in QUARANTINE is frozen besides. `keep` is as in an application, and
 * `is_needed` as needed_reasons has it. */
enum tier apply_tier(const struct ranking *ranking, const struct lists *lists, uint32_t test,
                     const struct ids *keep, bool is_needed);
/* Changes nothing. Fails if the matrix no longer fits the code. */
bool apply_plan(struct arena *arena, const struct application *application, struct plan *plan,
                struct error *err);

#endif
