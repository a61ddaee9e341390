/* summary.h: the lines that close a ranking: the counts, the limits, and the next command. */
#ifndef KILLRATE_REPORT_SUMMARY_H
#define KILLRATE_REPORT_SUMMARY_H

#include "report/doubts.h"

struct strings summary_lines(struct arena *arena, const struct ranking *ranking,
                             struct doubts doubts);

#endif
