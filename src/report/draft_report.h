/* draft_report.h: which candidates are kept and how they rank, and why each other was dropped.
 * `ranking` is NULL if none was measured. */
#ifndef KILLRATE_REPORT_DRAFT_REPORT_H
#define KILLRATE_REPORT_DRAFT_REPORT_H

#include <stdio.h>

#include "analysis/ranking.h"
#include "draft/candidate.h"

void draft_report_print(struct arena *arena, FILE *out, const struct candidates *candidates,
                        const struct ranking *ranking);
void draft_report_json(struct arena *arena, FILE *file, const struct candidates *candidates,
                       const struct ranking *ranking);

#endif
