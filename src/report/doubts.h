/* doubts.h: what a reader must know of a run before any of its results. No I/O. */
#ifndef KILLRATE_REPORT_DOUBTS_H
#define KILLRATE_REPORT_DOUBTS_H

#include "analysis/ranking.h"
#include "report/statement.h"

/* What keeps a run from being grounds to demote a test, and what to run instead. */
struct objection {
    const char *cause; /* a clause; NULL if there is none */
    const char *command, *effect;
};

struct doubts {
    struct statements all; /* the gravest first */
    struct objection objection;
};

/* `changed` are the files that have changed since the run. */
struct doubts doubts_of(struct arena *arena, const struct ranking *ranking, struct strings changed);

#endif
