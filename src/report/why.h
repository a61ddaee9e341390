/* why.h: the evidence on one test or one mutant. */
#ifndef KILLRATE_REPORT_WHY_H
#define KILLRATE_REPORT_WHY_H

#include <stdio.h>

#include "report/assessment.h"

struct why {
    struct arena *arena;
    const struct ranking *ranking;
    FILE *out;
    bool json;
    bool all; /* cut no list short; JSON never does */
};

void why_test(const struct why *why, const struct assessment *assessment, uint32_t test);
void why_mutant(const struct why *why, uint32_t mutant);

#endif
