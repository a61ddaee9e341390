/* man.h: writes the man page from the command table. */
#ifndef KILLRATE_CLI_MAN_H
#define KILLRATE_CLI_MAN_H

#include <stdio.h>

#include "base/arena.h"

void man_print(struct arena *arena, FILE *out);

#endif
