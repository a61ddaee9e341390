/* page.h: the report as one HTML page: page/ holds its frame and script, and this fills in the data
 * that page/types.d.ts describes. */
#ifndef KILLRATE_REPORT_PAGE_H
#define KILLRATE_REPORT_PAGE_H

#include "report/overview.h"

/* `today` is a day as in policy/date.h. Lists of evidence are cut to keep the page small; counts,
 * charts and the ranking are always whole. */
struct bytes page_render(struct arena *arena, const struct overview *overview, const char *project,
                         long today);

#endif
