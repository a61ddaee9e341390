/* completions.h: writes completion scripts for shells from the command table. */
#ifndef KILLRATE_CLI_COMPLETIONS_H
#define KILLRATE_CLI_COMPLETIONS_H

#include <stdio.h>

#include "base/error.h"

#define COMPLETIONS_SHELLS "bash|zsh|fish"

/* `shell` may be NULL, which is an error like any unknown name. */
bool completions_print(struct arena *arena, const char *shell, FILE *out, struct error *err);

#endif
