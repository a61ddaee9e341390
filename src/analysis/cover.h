/* cover.h: the cheapest list of tests that covers given targets, and how cheap one could be at
 * best. The search is seeded and counts its steps, so every machine finds the same list. */
#ifndef KILLRATE_ANALYSIS_COVER_H
#define KILLRATE_ANALYSIS_COVER_H

#include "analysis/targets.h"
#include "analysis/test_list.h"

struct cover_request {
    const struct targets *targets;
    const struct prices *prices;
    const bool *wanted; /* for each target */
    struct ids pins;
    struct ids start; /* tests to try first; only a cheaper cover replaces what comes of them */
    double steps;     /* about how many cells the search may visit; 0 for one greedy pass */
    double limit;     /* if not 0: stop once a cover is within it, or none can be */
};

struct cover {
    struct ids tests;
    double cost;
    double lower_bound; /* no cover with these pins costs less */
};

struct cover cover_find(struct arena *arena, const struct cover_request *request);

#endif
