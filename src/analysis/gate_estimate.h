/* gate_estimate.h: what a gate would catch, from the drawn mutants of a partial matrix. No I/O. */
#ifndef KILLRATE_ANALYSIS_GATE_ESTIMATE_H
#define KILLRATE_ANALYSIS_GATE_ESTIMATE_H

#include "analysis/sampling.h"
#include "analysis/select.h"

struct gate_estimate {
    size_t mutants; /* the drawn ones that some test caught */
    double share;   /* of those; NAN without any */
    struct range range;
};

/* The gate is the goal's `staying`, and a list that is chosen without sight of those mutants. */
struct gate_estimate estimate_gate(const struct selector *selector, const struct goal *goal);

#endif
