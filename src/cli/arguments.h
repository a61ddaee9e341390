/* arguments.h: reads the command line. */
#ifndef KILLRATE_CLI_ARGUMENTS_H
#define KILLRATE_CLI_ARGUMENTS_H

#include "cli/command.h"

/* Takes the command's name out of `words`; options that every command has may stand before it.
 * NULL if there is none. */
const char *arguments_take_command(struct strings *words);
/* Gives the words to the command's settings. Paths count from -C, wherever that stands. */
bool arguments_parse(struct arena *arena, const struct command *command, struct strings words,
                     struct settings *settings, struct error *err);

#endif
