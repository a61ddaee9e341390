/* config.h: applies the settings of config_files.h. A key is an option's name, and holds for every
 * command that has the option; below a command's name, for that command alone. The command line
 * wins. */
#ifndef KILLRATE_CLI_CONFIG_H
#define KILLRATE_CLI_CONFIG_H

#include "cli/command.h"

/* Checks the keys of other commands too, and that no two files disagree. Fine if there is none. */
bool config_load(struct context *context, const struct command *command, struct error *err);

#endif
