/* script.h: splits a line of shell, as in a package's scripts. It expands and runs nothing. */
#ifndef KILLRATE_RUNNERS_JAVASCRIPT_SCRIPT_H
#define KILLRATE_RUNNERS_JAVASCRIPT_SCRIPT_H

#include "base/text.h"

struct word {
    const char *text; /* without its quotes */
    bool quoted;
};

struct words {
    struct word *items;
    size_t count, capacity;
};

/* The next command's words, without redirections. Moves `*script` past it. */
struct words script_next_command(struct arena *arena, const char **script);

#endif
