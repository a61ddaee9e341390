/* shell.h: splits and quotes words as a shell does. It expands and runs nothing. */
#ifndef KILLRATE_BASE_SHELL_H
#define KILLRATE_BASE_SHELL_H

#include "base/text.h"

struct word {
    const char *text; /* without its quotes */
    bool quoted;
};

struct words {
    struct word *items;
    size_t count, capacity;
};

/* Moves past one character, or an escaped pair. `*quote` is the quote that is open, or 0. */
const char *shell_step(const char *at, char *quote);
/* The next command's words, without redirections. Moves `*script` past it. */
struct words shell_next_command(struct arena *arena, const char **script);
/* The text as one word for a shell. */
char *shell_quote(struct arena *arena, const char *text);

#endif
