/* assess.h: gathers from the project what the reports say besides the ranking. */
#ifndef KILLRATE_CLI_ASSESS_H
#define KILLRATE_CLI_ASSESS_H

#include "cli/context.h"
#include "report/assessment.h"

#define ASSESS_GATE_BUDGET "20%"

/* `budget` is the text that the goal's limit was read from, or NULL. */
bool assess_gate(struct context *context, const struct ranking *ranking,
                 const struct selector *selector, struct goal goal, const char *budget,
                 const struct proposal **proposal, struct error *err);
struct doubts assess_doubts(struct context *context, const struct ranking *ranking);
/* For a gate of --budget, or else of the budget that the config gives `select`, or else of
 * ASSESS_GATE_BUDGET. */
bool assess(struct context *context, const struct ranking *ranking, struct assessment *assessment,
            struct error *err);

#endif
