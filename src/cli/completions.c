#include "cli/completions.h"

#include <string.h>

#include "base/buffer.h"
#include "base/shell.h"
#include "cli/help.h"

/* The words of "a|b|c" divided by spaces; NULL where the text is not a choice of plain words. */
static const char *choices_in(struct arena *arena, const char *text)
{
    if (!text || !strchr(text, '|'))
        return NULL;
    struct strings all = text_split(arena, arena_copy(arena, text, strcspn(text, " ")), '|');
    struct strings words = { 0 };
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i][strspn(all.items[i], "abcdefghijklmnopqrstuvwxyz-")])
            LIST_PUSH(arena, &words, all.items[i]);
    return words.count ? strings_join(arena, words, " ") : NULL;
}

static const char *option_choices(struct arena *arena, const struct option *option)
{
    const char *choices = choices_in(arena, option->value);
    return !choices && option->kind == OPTION_CHOICE ? option->value : choices;
}

static char *backslash(struct arena *arena, const char *text, const char *special)
{
    struct buffer escaped = { 0 };
    for (; *text; text++)
        buffer_printf(&escaped, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    return buffer_finish(&escaped, arena);
}

static char *command_names(struct arena *arena, struct command_list list)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < list.count; i++)
        LIST_PUSH(arena, &names, list.items[i]->name);
    return strings_join(arena, names, " ");
}

static void bash_command(struct arena *arena, const struct command *command, FILE *out)
{
    struct settings settings = command_settings(arena, command);
    struct strings names = { 0 };
    fprintf(out, "    %s)\n        case $previous in\n", command->name);
    for (size_t i = 0; i < settings.all.count; i++) {
        const struct option *option = settings.all.items[i].option;
        const char *choices = option_choices(arena, option);
        LIST_PUSH(arena, &names, arena_printf(arena, "--%s", option->name));
        if (option->kind != OPTION_FLAG)
            fprintf(out, "        --%s%s) words='%s' ;;\n", option->name,
                    option->letter ? arena_printf(arena, "|-%c", option->letter) : "",
                    choices ? choices : "");
    }
    const char *actions = choices_in(arena, command->arguments);
    fprintf(out, "        *) [[ $current == -* ]] && words='%s' || words='%s' ;;\n",
            strings_join(arena, names, " "), actions ? actions : "");
    fputs("        esac ;;\n", out);
}

static void print_bash(struct arena *arena, struct command_list list, FILE *out)
{
    fputs("_killrate() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
          "    local command='' words='' at\n"
          "    [[ $current != = ]] || current=''\n"
          "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD-2]}\n"
          "    for ((at = 1; at < COMP_CWORD; at++)); do\n"
          "        case ${COMP_WORDS[at]} in\n"
          "        --) return ;;\n"
          "        -C|--directory|--store|--format) at=$((at + 1)) ;;\n"
          "        -*) ;;\n"
          "        *) command=${command:-${COMP_WORDS[at]}} ;;\n"
          "        esac\n"
          "    done\n"
          "    case $command in\n",
          out);
    fprintf(out, "    '') ((at > COMP_CWORD)) || words='%s --help --version' ;;\n",
            command_names(arena, list));
    for (size_t i = 0; i < list.count; i++)
        bash_command(arena, list.items[i], out);
    fputs("    esac\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
          "}\n"
          "complete -o default -F _killrate killrate\n",
          out);
}

static void zsh_option(struct arena *arena, const struct option *option, FILE *out)
{
    const char *choices = option_choices(arena, option), *help = option->help;
    const char *action = choices ? arena_printf(arena, "(%s)", choices) : "_files";
    const char *value =
        option->kind == OPTION_FLAG
            ? ""
            : arena_printf(arena, ":%s:%s", backslash(arena, option->value, ":\\"), action);
    const char *rest = arena_printf(arena, "[%s]%s", backslash(arena, help, "[]\\"), value);
    fprintf(out, " \\\n            %s",
            shell_quote(arena, arena_printf(arena, "%s--%s%s%s", option->repeats ? "*" : "",
                                            option->name, *value ? "=" : "", rest)));
    if (option->letter)
        fprintf(out, " %s", shell_quote(arena, arena_printf(arena, "-%c%s", option->letter, rest)));
}

static void print_zsh(struct arena *arena, struct command_list list, FILE *out)
{
    fputs("#compdef killrate\n"
          "_killrate() {\n"
          "    local curcontext=$curcontext state state_descr line\n"
          "    local -A opt_args\n"
          "    local -a summaries=(\n",
          out);
    for (size_t i = 0; i < list.count; i++)
        fprintf(out, "        %s\n",
                shell_quote(arena, arena_printf(arena, "%s:%s", list.items[i]->name,
                                                list.items[i]->summary)));
    fputs("    )\n"
          "    _arguments -C '--help' '--version' '-C:DIR:_files -/' '1: :->command' '*:: :->rest' "
          "&& return\n"
          "    if [[ $state == command ]]; then\n"
          "        _describe command summaries\n"
          "        return\n"
          "    fi\n"
          "    case $words[1] in\n",
          out);
    for (size_t i = 0; i < list.count; i++) {
        struct settings settings = command_settings(arena, list.items[i]);
        const char *actions = choices_in(arena, list.items[i]->arguments);
        fprintf(out, "    %s)\n        _arguments -S '*:file:_files'", list.items[i]->name);
        if (actions)
            fprintf(out, " '1:action:(%s)'", actions);
        for (size_t k = 0; k < settings.all.count; k++)
            zsh_option(arena, settings.all.items[k].option, out);
        fputs(" ;;\n", out);
    }
    fputs("    esac\n"
          "}\n"
          "if [[ $funcstack[1] == _killrate ]]; then _killrate \"$@\"; "
          "else compdef _killrate killrate; fi\n",
          out);
}

static void fish_command(struct arena *arena, const struct command *command, FILE *out)
{
    struct settings settings = command_settings(arena, command);
    const char *actions = choices_in(arena, command->arguments);
    const char *within = arena_printf(
        arena, "complete -c killrate -n '__fish_seen_subcommand_from %s'", command->name);
    fprintf(out, "complete -c killrate -n \"not $seen\" -f -a %s -d '%s'\n", command->name,
            backslash(arena, command->summary, "'\\"));
    if (actions)
        fprintf(out, "%s -f -a '%s'\n", within, actions);
    for (size_t i = 0; i < settings.all.count; i++) {
        const struct option *option = settings.all.items[i].option;
        const char *choices = option_choices(arena, option);
        const char *value = option->kind == OPTION_FLAG ? "" : " -r";
        fprintf(out, "%s -l %s%s%s -d '%s'\n", within, option->name,
                option->letter ? arena_printf(arena, " -s %c", option->letter) : "",
                choices ? arena_printf(arena, " -x -a '%s'", choices) : value,
                backslash(arena, option->help, "'\\"));
    }
}

static void print_fish(struct arena *arena, struct command_list list, FILE *out)
{
    fprintf(out, "set -l seen '__fish_seen_subcommand_from %s'\n", command_names(arena, list));
    fputs("complete -c killrate -n \"not $seen\" -l help -l version\n", out);
    for (size_t i = 0; i < list.count; i++)
        fish_command(arena, list.items[i], out);
}

static const struct {
    const char *name;
    void (*print)(struct arena *arena, struct command_list list, FILE *out);
} shells[] = { { "bash", print_bash }, { "zsh", print_zsh }, { "fish", print_fish } };

bool completions_print(struct arena *arena, const char *shell, FILE *out, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        if (text_equal(shells[i].name, shell)) {
            shells[i].print(arena, help_commands(arena), out);
            return true;
        }
    if (shell)
        error_set(err, ERROR_INPUT, "there are no completions for '%s'", shell);
    else
        error_set(err, ERROR_INPUT, "'completions' takes the name of a shell");
    return FAIL_HINT(err, "write 'killrate completions " COMPLETIONS_SHELLS "'");
}
