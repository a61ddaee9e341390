/* balance.h: orders and divides work so that the workers finish together. No I/O. */
#ifndef KILLRATE_PLAN_BALANCE_H
#define KILLRATE_PLAN_BALANCE_H

#include "model/matrix.h"

/* The clean time of the tests, with their set-up. */
double balance_tests_ms(const struct matrix *matrix, struct ids tests);
/* The places in `ms`: those over `long_ms` from the longest, then the others in their order. */
struct ids balance_long_first(struct arena *arena, const double *ms, size_t count, double long_ms);
/* Cuts the tests into at most `parts` runs of about equal clean time. Returns where each ends. */
struct ids balance_cuts(struct arena *arena, const struct matrix *matrix, struct ids tests,
                        size_t parts);

#endif
