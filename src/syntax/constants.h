/* constants.h: finds the changes that only give a named constant another value. Binding such a
 * value cannot fail or touch anything else, so the change matters only to code that reads it. */
#ifndef KILLRATE_SYNTAX_CONSTANTS_H
#define KILLRATE_SYNTAX_CONSTANTS_H

#include "syntax/query.h"
#include "syntax/syntax.h"

struct binding {
    TSNode value;
    const char *name;
    uint32_t body_line;
};

/* What the patterns of one file have captured. */
struct constants {
    LIST_OF(struct binding) bindings;
    LIST_OF(const void *) passive; /* ids of nodes */
};

/* Takes a match's @bound and @passive, and ignores others. */
void constants_take(struct arena *arena, struct constants *constants, const struct match *match);
/* Sets `constant` and `body_line` of the outline's changes. */
void constants_mark(struct constants *constants, struct outline *outline);

#endif
