#include "cli/command.h"

#include <string.h>

static const struct option common_options[] = {
    { .name = "directory",
      .letter = 'C',
      .kind = OPTION_TEXT,
      .value = "DIR",
      .help = "work as if started in DIR" },
    { .name = "store",
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "the stored matrix (default: " CONTEXT_STORE ")" },
    { .name = "quiet", .letter = 'q', .help = "print no progress" },
    { .name = "help", .letter = 'h', .help = "show this help" },
    { 0 },
};

const struct command *command_find(const char *name)
{
    const struct command *const *command = commands;
    while (*command && !text_equal((*command)->name, name))
        command++;
    return *command;
}

struct settings command_settings(struct arena *arena, const struct command *command)
{
    struct settings settings = { 0 };
    struct option *format = ARENA_ARRAY(arena, struct option, 2);
    *format = (struct option){
        .name = "format",
        .kind = OPTION_CHOICE,
        .value = command->formats,
        .fallback = arena_copy(arena, command->formats, strcspn(command->formats, "|")),
        .help = "how to print the result",
    };
    settings_declare(arena, &settings, command->options);
    if (command->declare)
        command->declare(arena, &settings);
    settings_declare(arena, &settings, format);
    settings_declare(arena, &settings, common_options);
    return settings;
}
