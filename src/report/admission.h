/* admission.h: the judgement on the tests that a change adds. No I/O. */
#ifndef KILLRATE_REPORT_ADMISSION_H
#define KILLRATE_REPORT_ADMISSION_H

#include "analysis/outrank.h"

struct admission {
    struct arena *arena;
    const char *since;
    const struct ranking *ranking; /* may be NULL if there are no tests */
    const struct ranking
        *background;            /* of the stored matrix, if the old tests' rates are from there */
    struct ids edited, changed; /* tests whose body the change edits; mutants on changed lines */
    struct ids tests;           /* the new ones, sorted */

    /* From admission_review. */
    struct comparison *comparisons; /* by test, for the new ones */
    struct ids order;               /* the new tests by rank, with the refused ones first */
    size_t refused;
    struct uncaught uncaught;
    struct strings left_open; /* what the budget did not reach, as whole sentences */
};

void admission_review(struct admission *admission);
/* Whether the test is TAUTOLOGY or QUARANTINE. */
bool admission_refuses(const struct admission *admission, uint32_t test);

#endif
