/* sampling.h: what uniformly drawn cells say of those that have not run. No I/O. */
#ifndef KILLRATE_ANALYSIS_SAMPLING_H
#define KILLRATE_ANALYSIS_SAMPLING_H

#include "analysis/catches.h"

struct range {
    double low, high;
};

/* Wilson's 95% interval for a share. With no tries it is 0 to 1. */
struct range share_range(double hits, double tries);

/* Of the mutants that a test executes, and any others that it was seen to kill. */
struct kills_estimate {
    double kills; /* NAN if the run drew no cell, or is finished */
    double low, high;
};

/* One for each test. Only its drawn cells, and those of others, say how many of its cells that have
 * not run are kills. The kills that the planner looked for are only a floor. */
struct kills_estimate *estimate_kills(struct arena *arena, const struct matrix *matrix);

/* The share of the sound mutants that the suite catches. An unknown mutant is no miss. */
struct caught_share {
    struct range bounds; /* if no unknown mutant is caught, and if all are */
    size_t unattributed; /* unknown mutants that count as caught: see REASON_UNATTRIBUTED */
    size_t drawn;        /* the mutants that the estimate rests on; 0 if there is none */
    double estimate;
    struct range range; /* its 95% interval */
};

/* There must be a sound mutant. */
struct caught_share estimate_caught(const struct matrix *matrix, const struct catches *catches);

#endif
