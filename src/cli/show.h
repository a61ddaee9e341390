/* show.h: prints the ranking, for `run` and `rank`. */
#ifndef KILLRATE_CLI_SHOW_H
#define KILLRATE_CLI_SHOW_H

#include "cli/context.h"

#define SHOW_FORMATS "table|json|csv|markdown"

/* Declares --by, --all, --github and --budget-ms. */
void show_declare(struct arena *arena, struct settings *settings);
/* The result goes to stdout. The summary, and annotations under GitHub Actions, follow a table
 * there, and any other format on stderr. */
bool show_ranking(struct context *context, const struct matrix *matrix, struct error *err);

#endif
