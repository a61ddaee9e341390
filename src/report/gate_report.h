/* gate_report.h: says what a gate ran, what it left out, and why. */
#ifndef KILLRATE_REPORT_GATE_REPORT_H
#define KILLRATE_REPORT_GATE_REPORT_H

#include <stdio.h>

#include "policy/gate_choice.h"

struct gate_report {
    const struct gate_choice *choice;
    const struct gate_result *result;
    bool nightly;
};

/* Before the tests run: the demoted tests that --since adds. */
void gate_report_additions(struct gate_report report, struct progress *progress);
/* Afterwards: the counts, and all that went otherwise than the lists say. */
void gate_report_outcome(struct gate_report report, struct progress *progress);
/* A keep list. With `why`, it has comments that give the reason for each test. */
void gate_report_list(struct gate_report report, bool why, FILE *out);
void gate_report_json(struct gate_report report, FILE *file);

#endif
