/* history_lines.h: what became of the bug-fix commits that --history found. */
#ifndef KILLRATE_REPORT_HISTORY_LINES_H
#define KILLRATE_REPORT_HISTORY_LINES_H

#include "analysis/catches.h"

/* How many were found, applied and caught, then a line for each with its status and subject. Empty
 * if there are none. `catches` is NULL before a measurement. */
struct strings history_lines(struct arena *arena, const struct matrix *matrix,
                             const struct catches *catches);

#endif
