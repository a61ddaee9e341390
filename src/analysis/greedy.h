/* greedy.h: fills a budget with the test that adds most worth for its price, again and again. */
#ifndef KILLRATE_ANALYSIS_GREEDY_H
#define KILLRATE_ANALYSIS_GREEDY_H

#include "analysis/targets.h"
#include "analysis/test_list.h"

/* What a test is charged, when scores are compared, for a fixture that is not paid yet. The budget
 * is always charged in full. */
enum charge {
    CHARGE_FULL,
    CHARGE_SHARE, /* its share among all users, so that a dear fixture with many gets a chance */
    CHARGE_FLAT,  /* every test costs the same, so that one dear test that does much gets one */
};

struct greedy {
    const struct targets *targets;
    const double *worth;              /* for each target: of covering it the first time */
    double mutant_decay, line_decay;  /* each further time is worth this much of the time before */
    const bool *idle;                 /* tests that add only what no other covers; may be NULL */
    const double *favour;             /* for each test: a factor on its score; may be NULL */
    const struct prices *tie_breaker; /* of equal tests the cheaper by these; may be NULL */
    enum charge charge;
    bool fill; /* go on with tests that add nothing */
};

/* Adds to the list while its cost stays within `limit`. */
void greedy_extend(const struct greedy *greedy, struct test_list *chosen, double limit);
/* The worth of all that the tests cover. */
double greedy_worth(const struct greedy *greedy, struct ids tests);

#endif
