/* caveats.h: how far a measurement can be trusted, in words. */
#ifndef KILLRATE_REPORT_CAVEATS_H
#define KILLRATE_REPORT_CAVEATS_H

#include "report/overview.h"

/* On the corpus, the repeats, the machine and the audit. */
struct statements caveats_of(struct arena *arena, const struct ranking *ranking);
/* A sentence that must come before any result, or NULL. */
const char *caveats_doubt(const struct ranking *ranking);

#endif
