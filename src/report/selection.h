/* selection.h: prints a chosen list with its honest figures. */
#ifndef KILLRATE_REPORT_SELECTION_H
#define KILLRATE_REPORT_SELECTION_H

#include <stdio.h>

#include "analysis/holdout.h"
#include "policy/proposal.h"

struct selection_report {
    const struct proposal *proposal;
    struct strings ids; /* of the choice, sorted */
    struct holdout holdouts[SPLIT_COUNT];
    const char *output; /* the file that holds the list, or NULL */

    /* The real run, of the whole gate. */
    const char *not_run; /* why there was none, or NULL */
    double wall_ms, suite_wall_ms;
    struct strings failed, missing;
};

void selection_print(struct arena *arena, FILE *out, const struct selection_report *report);
void selection_print_json(struct arena *arena, FILE *out, const struct selection_report *report);

#endif
