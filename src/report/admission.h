/* admission.h: prints the judgement on the tests that a change adds. */
#ifndef KILLRATE_REPORT_ADMISSION_H
#define KILLRATE_REPORT_ADMISSION_H

#include <stdio.h>

#include "analysis/ranking.h"

struct admission {
    struct arena *arena;
    const char *since;
    const struct ranking *ranking; /* may be NULL if there are no tests */
    const struct ranking
        *background;            /* of the stored matrix, if the old tests' rates are from there */
    struct ids edited, changed; /* tests whose body the change edits; mutants on changed lines */
    struct ids tests;           /* the new ones, sorted */
};

/* How many are TAUTOLOGY or QUARANTINE. */
size_t admission_refused(const struct admission *admission);
/* Cut short to fit a pull-request comment, with the refused tests first. */
void admission_print_markdown(FILE *out, const struct admission *admission);
void admission_print_table(FILE *out, const struct admission *admission);
void admission_print_json(FILE *out, const struct admission *admission);

#endif
