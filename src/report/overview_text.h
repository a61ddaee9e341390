/* overview_text.h: the overview for a terminal, and as Markdown for a CI job's page. */
#ifndef KILLRATE_REPORT_OVERVIEW_TEXT_H
#define KILLRATE_REPORT_OVERVIEW_TEXT_H

#include "report/overview.h"

void overview_print(struct arena *arena, FILE *out, const struct overview *overview);
/* With the ranking and some survivors. Unless `all`, a long ranking is cut as on a terminal. */
void overview_print_markdown(struct arena *arena, FILE *out, const struct overview *overview,
                             bool all);

#endif
