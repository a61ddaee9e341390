/* proof_report.h: a proof and its control, as text and as JSON. Users' scripts rely on the JSON. */
#ifndef KILLRATE_REPORT_PROOF_REPORT_H
#define KILLRATE_REPORT_PROOF_REPORT_H

#include "analysis/control.h"
#include "policy/provenance.h"
#include "report/table.h"

struct proof_report {
    const struct proof *proof;
    struct control control;
    const struct provenance *held_out; /* NULL unless killrate chose the list from these mutants */
};

/* The mutants that need attention come first. Unless `all`, a long table is cut short. */
struct text_table *proof_table(struct arena *arena, const struct proof *proof, bool all);
/* The counts, the control, and what they allow us to say. */
struct strings proof_summary(struct arena *arena, const struct proof_report *report);
void proof_write_json(FILE *file, const struct proof_report *report);

#endif
