/* actions.h: what the reader of a report should do. No I/O. */
#ifndef KILLRATE_REPORT_ACTIONS_H
#define KILLRATE_REPORT_ACTIONS_H

#include "analysis/survivors.h"
#include "report/assessment.h"

/* The commands that make the proposed gate, or else the one that gets nearer to a proposal. */
struct statements actions_steps(struct arena *arena, const struct assessment *assessment);
/* The tests, mutants and freezes that need someone's work. */
struct statements actions_needed(struct arena *arena, const struct assessment *assessment,
                                 const struct survivors *survivors);

#endif
