/* select.h: chooses the tests of a gate. The same matrix and goal give the same list. No I/O. */
#ifndef KILLRATE_ANALYSIS_SELECT_H
#define KILLRATE_ANALYSIS_SELECT_H

#include "analysis/greedy.h"

enum aim {
    AIM_TIME,     /* the most detection within `limit` milliseconds */
    AIM_COUNT,    /* the most detection with `limit` tests */
    AIM_LOSSLESS, /* the cheapest list that loses no catch */
};

struct goal {
    enum aim aim;
    double limit;
    struct ids pins;    /* always chosen, even past the limit */
    struct ids current; /* today's gate, which wins near ties; may be empty */
    struct ids staying; /* in the gate whatever is chosen; sorted. The choice ignores them */
};

/* A matrix, indexed for choosing from it. */
struct selector {
    const struct targets *targets;
    struct prices time, count;
};

struct choice {
    struct ids tests;   /* sorted */
    double lower_bound; /* for AIM_LOSSLESS: no such list costs less */
};

/* What a list covers, beside what all voting tests do. */
struct yield {
    size_t caught, caught_twice, catchable; /* mutants */
    size_t lines, reachable_lines;
};

struct selector *selector_new(struct arena *arena, const struct matrix *matrix,
                              const struct catches *catches);
/* The prices that the aim's limit counts in. */
const struct prices *selector_prices(const struct selector *selector, enum aim aim);
/* What all voting tests cost: milliseconds, or their number where they are not timed. */
double selector_suite_cost(const struct selector *selector);
struct yield selector_yield(const struct selector *selector, struct ids tests);

/* `hidden` marks mutants that the choice must not see; NULL for none. With it, the search for a
 * cheapest list is shorter. */
struct choice select_tests(struct arena *arena, const struct selector *selector,
                           const struct goal *goal, const bool *hidden);

enum method {
    METHOD_OURS,
    METHOD_GREEDY, /* most new catches for the price; when none is left, second catches */
    METHOD_REACH,  /* the same for lines run */
    METHOD_COUNT,
};

/* How that method values tests. */
struct greedy select_method(struct arena *arena, const struct selector *selector,
                            enum method method, const bool *hidden);

#endif
