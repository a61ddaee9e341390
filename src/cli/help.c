#include "cli/help.h"

#include <string.h>

enum { HELP_COLUMN = 28 };

static int compare_commands(const void *a, const void *b)
{
    return COMPARE((*(const struct command *const *)a)->order,
                   (*(const struct command *const *)b)->order);
}

struct command_list help_commands(struct arena *arena)
{
    struct command_list list = { 0 };
    for (const struct command *const *command = commands; *command; command++)
        if ((*command)->order)
            LIST_PUSH(arena, &list, *command);
    sort_items(list.items, list.count, sizeof *list.items, compare_commands);
    return list;
}

void help_overview(struct arena *arena, FILE *out)
{
    fputs("killrate runs every test against known-bad variants of your code (mutants), and ranks\n"
          "the tests by what they detect per second.\n\n"
          "usage: killrate COMMAND [OPTIONS]\n\ncommands:\n",
          out);
    struct command_list list = help_commands(arena);
    for (size_t i = 0; i < list.count; i++)
        fprintf(out, "  %-9s %s\n", list.items[i]->name, list.items[i]->summary);
    fputs("\nexamples:\n"
          "  killrate run                 measure the project in this folder\n"
          "  killrate why test_total      the evidence on one test\n"
          "  killrate run --help          a command's options\n"
          "  killrate completions bash    a completion script; also zsh and fish\n"
          "  killrate man | man -l -      the man page\n"
          "  killrate --version\n",
          out);
}

char *help_usage(struct arena *arena, const struct command *command)
{
    return arena_printf(arena, "killrate %s [OPTIONS]%s%s%s", command->name,
                        command->arguments ? " " : "", command->arguments ? command->arguments : "",
                        command->passes ? " [-- RUNNER ARGUMENTS]" : "");
}

char *help_option_names(struct arena *arena, const struct option *option)
{
    return option->letter ? arena_printf(arena, "-%c, --%s", option->letter, option->name)
                          : arena_printf(arena, "--%s", option->name);
}

char *help_option_text(struct arena *arena, const struct option *option)
{
    return arena_printf(arena, "%s%s%s", option->help,
                        option->fallback ? arena_printf(arena, " (default: %s)", option->fallback)
                                         : "",
                        option->repeats ? " (repeatable)" : "");
}

static void print_option(struct arena *arena, const struct option *option, FILE *out)
{
    const char *usage = arena_printf(arena, "  %s%s%s", help_option_names(arena, option),
                                     option->value ? " " : "", option->value ? option->value : "");
    if (strlen(usage) + 2 > HELP_COLUMN)
        fprintf(out, "%s\n%*s", usage, HELP_COLUMN, "");
    else
        fprintf(out, "%-*s", HELP_COLUMN, usage);
    fprintf(out, "%s\n", help_option_text(arena, option));
}

void help_command(struct arena *arena, const struct command *command, FILE *out)
{
    fprintf(out, "killrate %s: %s\n\nusage: %s\n", command->name, command->summary,
            help_usage(arena, command));
    if (command->about)
        fprintf(out, "\n%s\n", command->about);
    fputs("\nexamples:\n", out);
    struct strings examples = text_split(arena, command->examples, '\n');
    for (size_t i = 0; i < examples.count; i++)
        fprintf(out, "  %s\n", examples.items[i]);
    fputs("\noptions (each can also stand in " PROJECT_POLICY "/config.yaml):\n", out);
    struct settings settings = command_settings(arena, command);
    for (size_t i = 0; i < settings.all.count; i++)
        print_option(arena, settings.all.items[i].option, out);
}
