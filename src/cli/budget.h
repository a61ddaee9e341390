/* budget.h: reads the value of --budget. */
#ifndef KILLRATE_CLI_BUDGET_H
#define KILLRATE_CLI_BUDGET_H

#include "analysis/select.h"
#include "base/error.h"

/* Sets the goal's aim and limit from "30s", "500ms", "1m30s", "2h" or "20%". Where tests are not
 * timed, a percentage is of their number, and a time is refused. */
bool budget_parse(const char *text, const struct selector *selector, struct goal *goal,
                  struct error *err);

#endif
