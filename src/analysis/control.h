/* control.h: the random control of a proof: how often a random list catches as many mutants as the
 * keep list. Seeded. No I/O. */
#ifndef KILLRATE_ANALYSIS_CONTROL_H
#define KILLRATE_ANALYSIS_CONTROL_H

#include "analysis/proof.h"

#define CONTROL_SIGNIFICANCE 0.05

struct comparison {
    double mean;    /* mutants that the random lists caught */
    double p_value; /* the share that caught at least as many, counting the list itself */
};

/* What the control allows us to say. The first that applies is the one. */
enum claim {
    CLAIM_PARTIAL,     /* most catchers are not known, which would make random lists look worse */
    CLAIM_NO_CATCHES,  /* the whole suite catches nothing */
    CLAIM_ALL_BROAD,   /* almost any list catches all there is to catch */
    CLAIM_CHOSEN_HERE, /* killrate chose the list from these mutants */
    CLAIM_LIKE_CHANCE,
    CLAIM_ONLY_BY_SIZE, /* it beats lists of its size, but not those of its cost */
    CLAIM_BEATS_CHANCE,
};

struct control {
    size_t draws; /* for each comparison: fewer for a large matrix, and at least 1,000 */
    uint64_t seed;
    struct comparison same_size;
    struct comparison same_cost; /* NAN where tests are not timed */
    enum claim claim;
};

/* A random list of the same cost takes the tests in random order, each one that still fits. Costs
 * are floored as for ranking. */
struct control control_run(const struct proof *proof, uint64_t seed, bool chosen_here);

#endif
