/* command.h: a command as a row. Each cmd_NAME.c defines `command_NAME`, and the build lists them
 * in `commands`. Dispatch, help and the config check all read these rows. */
#ifndef KILLRATE_CLI_COMMAND_H
#define KILLRATE_CLI_COMMAND_H

#include "cli/context.h"

struct command {
    const char *name;
    int order;             /* its place in the help; 0 hides it */
    const char *summary;   /* one line, lower case */
    const char *arguments; /* as the usage line shows them; NULL if it takes none */
    const char *about;     /* a paragraph for its help; may be NULL */
    const char *examples;  /* lines */
    const char *formats;   /* for --format, the default first: "table|json" */
    const struct option *options;
    /* Declares the options of the modules that it uses; may be NULL. */
    void (*declare)(struct arena *arena, struct settings *settings);
    bool passes; /* it takes arguments for the runner after "--" */
    /* Print results first: ERROR_CHECK then gives exit 1, and other errors exit 2. */
    bool (*run)(struct context *context, struct error *err);
};

/* Ends with NULL. */
extern const struct command *const commands[];

/* NULL if there is none. */
const struct command *command_find(const char *name);
/* Every option of the command, with no values yet. */
struct settings command_settings(struct arena *arena, const struct command *command);

#endif
