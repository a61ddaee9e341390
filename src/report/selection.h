/* selection.h: prints a chosen list with its honest figures. */
#ifndef KILLRATE_REPORT_SELECTION_H
#define KILLRATE_REPORT_SELECTION_H

#include <stdio.h>

#include "analysis/holdout.h"
#include "analysis/ranking.h"

struct selection_report {
    const struct ranking *ranking;
    const struct selector *selector;
    struct goal goal;
    struct choice choice;
    struct strings ids; /* of the choice, sorted */
    struct ids staying; /* the tests that the gate has whatever the list says */
    struct ids gate;    /* those and the choice, sorted */
    struct holdout holdouts[SPLIT_COUNT];
    double budget_ms;   /* as given; `goal` has what is left of it for the list */
    const char *output; /* the file that holds the list, or NULL */

    /* The real run, of `gate`. */
    const char *not_run; /* why there was none, or NULL */
    double wall_ms, suite_wall_ms;
    struct strings failed, missing;
};

/* The part of a run of the suite that no test accounts for; 0 if it is not known. */
double selection_startup_ms(const struct selection_report *report);
void selection_print(struct arena *arena, FILE *out, const struct selection_report *report);
void selection_print_json(struct arena *arena, FILE *out, const struct selection_report *report);

#endif
