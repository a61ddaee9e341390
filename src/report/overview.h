/* overview.h: the answer in words, for the page and the job summary: what the suite costs, what a
 * gate would cost and catch, what needs action, and how far the measurement holds. No I/O. */
#ifndef KILLRATE_REPORT_OVERVIEW_H
#define KILLRATE_REPORT_OVERVIEW_H

#include "analysis/holdout.h"
#include "analysis/ranking.h"
#include "base/json.h"
#include "policy/ledger.h"

struct statement {
    const char *topic; /* of a figure: what it is; of an action: a verdict or a page section */
    const char *title, *text;
};

struct statements {
    struct statement *items;
    size_t count, capacity;
};

struct overview {
    const struct ranking *ranking;
    const struct selector *selector;
    const struct ledger *ledger;
    double gate_budget; /* milliseconds, or tests where they are not timed */
    const char *headline;
    struct statements figures, actions, limits;
};

/* `goal` is the gate's. */
struct overview *overview_new(struct arena *arena, const struct ranking *ranking,
                              const struct selector *selector, const struct goal *goal,
                              const struct ledger *ledger);
/* Writes members of the open object. */
void overview_json(struct json_writer *out, const struct overview *overview);

#endif
