/* statement.h: one thing that a report says, and the figures in it as words. */
#ifndef KILLRATE_REPORT_STATEMENT_H
#define KILLRATE_REPORT_STATEMENT_H

#include "base/text.h"

struct statement {
    const char *topic; /* one word or a few that tell its kind to a program */
    const char *title, *text;
};

struct statements {
    struct statement *items;
    size_t count, capacity;
};

/* Only all reads "100%", and only none "0%". */
const char *percent_text(struct arena *arena, double share);
/* "13,147". */
const char *number_text(struct arena *arena, size_t count);
/* "1 test", "1,602 tests". */
const char *count_text(struct arena *arena, size_t count, const char *noun);
/* "a, b, c and 4 more". */
const char *list_text(struct arena *arena, struct strings names);

#endif
