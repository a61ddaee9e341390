/* overview.h: the answer in words, which the terminal, the job summary and the page all show: how
 * sure it is, what a gate would save and lose, and what to do. No I/O. */
#ifndef KILLRATE_REPORT_OVERVIEW_H
#define KILLRATE_REPORT_OVERVIEW_H

#include "analysis/survivors.h"
#include "base/json.h"
#include "report/assessment.h"

struct overview {
    const struct assessment *assessment;
    struct survivors survivors;
    const char *headline;
    struct statements trust;   /* the doubts, or else what makes the run a whole one */
    struct statements figures; /* the topic is what it is, and the title its value */
    struct statements steps;   /* the title is a command */
    struct statements
        actions; /* the topic is a verdict, a reason, a kind of survivor or a section of the page */
    struct statements limits, words;
};

struct overview *overview_new(struct arena *arena, const struct assessment *assessment);
/* Writes members of the open object. */
void overview_json(struct json_writer *out, const struct overview *overview);

#endif
