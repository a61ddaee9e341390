/* template.h: the user's test command, a line for the shell that may hold {test}. No I/O. */
#ifndef KILLRATE_RUNNERS_COMMAND_TEMPLATE_H
#define KILLRATE_RUNNERS_COMMAND_TEMPLATE_H

#include "base/text.h"

bool template_selects(const char *command);
/* The script that runs one test. It takes {test} as $1 and {group} as $2, so that the shell never
 * reads a name as code. */
const char *template_lone(struct arena *arena, const char *command);
/* Scripts that may run the whole suite, the likeliest first: the placeholder empty, its word left
 * out, or the option before that left out too. */
struct strings template_whole(struct arena *arena, const char *command);

#endif
