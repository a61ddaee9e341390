/* help.h: prints --help from the command table. */
#ifndef KILLRATE_CLI_HELP_H
#define KILLRATE_CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

struct command_list {
    const struct command **items;
    size_t count, capacity;
};

/* The commands that the help shows, in its order. */
struct command_list help_commands(struct arena *arena);
void help_overview(struct arena *arena, FILE *out);
void help_command(struct arena *arena, const struct command *command, FILE *out);

/* The parts that the man page shares with the help. */
char *help_usage(struct arena *arena, const struct command *command);
/* "-C, --directory" */
char *help_option_names(struct arena *arena, const struct option *option);
/* What it does, with its default. */
char *help_option_text(struct arena *arena, const struct option *option);

#endif
