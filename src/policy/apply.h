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

/* The tests that stay in the gate even if a keep list lacks them. */
struct ids apply_staying(struct arena *arena, const struct ranking *ranking,
                         const struct lists *lists);
/* Changes nothing. Fails if the matrix no longer fits the code. */
bool apply_plan(struct arena *arena, const struct application *application, struct plan *plan,
                struct error *err);

#endif
