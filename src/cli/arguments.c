#include "cli/arguments.h"

#include <string.h>

#include "base/file.h"

struct given {
    struct setting *setting;
    const char *value;
};

const char *arguments_take_command(struct strings *words)
{
    for (size_t i = 0; i < words->count && !text_equal(words->items[i], "--"); i++) {
        const char *word = words->items[i];
        if (*word == '-') {
            i += text_in_list("-C|--directory|--store|--format", '|', word);
            continue;
        }
        memmove(words->items + i, words->items + i + 1, (--words->count - i) * sizeof word);
        return word;
    }
    return NULL;
}

static bool refuse_option(struct arena *arena, const struct command *command,
                          const struct settings *settings, const char *word, struct error *err)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < settings->all.count; i++)
        LIST_PUSH(arena, &names, arena_printf(arena, "--%s", settings->all.items[i].option->name));
    const char *name = arena_copy(arena, word, strcspn(word, "="));
    struct strings near = text_closest(arena, name, names, 1);
    error_set(err, ERROR_INPUT, "'%s' has no option '%s'", command->name, name);
    if (near.count && strlen(name) > 2)
        return FAIL_HINT(err, "did you mean %s?", near.items[0]);
    return FAIL_HINT(err, "see 'killrate %s --help'%s", command->name,
                     command->passes ? "; arguments for the test runner go after --" : "");
}

/* Reads --name, --name=value, --no-name, -x or -xVALUE. The value is NULL where none is attached.
 */
static struct given read_option(struct arena *arena, const struct settings *settings,
                                const char *word)
{
    if (word[1] != '-') {
        for (size_t i = 0; i < settings->all.count; i++)
            if (settings->all.items[i].option->letter == word[1])
                return (struct given){ &settings->all.items[i], word[2] ? word + 2 : NULL };
        return (struct given){ 0 };
    }
    const char *equals = strchr(word, '=');
    const char *name = arena_copy(arena, word + 2, strcspn(word + 2, "="));
    struct given given = { settings_find(settings, name), equals ? equals + 1 : NULL };
    struct setting *negated =
        text_starts_with(name, "no-") ? settings_find(settings, name + 3) : NULL;
    if (!given.setting && negated && negated->option->kind == OPTION_FLAG && !equals)
        return (struct given){ negated, "false" };
    return given;
}

bool arguments_parse(struct arena *arena, const struct command *command, struct strings words,
                     struct settings *settings, struct error *err)
{
    LIST_OF(struct given) options = { 0 };
    const char *folder = path_real(arena, ".");
    if (!folder)
        return FAIL_SYSTEM(err, "cannot find the current folder");
    const char *start = folder;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (text_equal(word, "--")) {
            strings_extend(arena, command->passes ? &settings->passed : &settings->arguments,
                           (struct strings){ words.items + i + 1, words.count - i - 1, 0 });
            break;
        }
        if (*word != '-' || !word[1]) {
            LIST_PUSH(arena, &settings->arguments, word);
            continue;
        }
        struct given given = read_option(arena, settings, word);
        if (!given.setting)
            return refuse_option(arena, command, settings, word, err);
        const struct option *option = given.setting->option;
        if (!given.value && option->kind != OPTION_FLAG && i + 1 == words.count) {
            error_set(err, ERROR_INPUT, "%s needs a value", word);
            return FAIL_HINT(err, "write --%s %s", option->name, option->value);
        }
        if (!given.value)
            given.value = option->kind == OPTION_FLAG ? "true" : words.items[++i];
        if (option->letter == 'C')
            start = path_join(arena, folder, given.value);
        LIST_PUSH(arena, &options, given);
    }
    folder = path_real(arena, start) ? path_real(arena, start) : start;
    for (size_t i = 0; i < options.count; i++) {
        options.items[i].setting->on_command_line = true;
        if (!setting_assign(arena, options.items[i].setting, options.items[i].value, folder, err))
            return false;
    }
    if (command->arguments || !settings->arguments.count || settings_flag(settings, "help"))
        return true;
    error_set(err, ERROR_INPUT, "'%s' takes no argument '%s'", command->name,
              settings->arguments.items[0]);
    return FAIL_HINT(err, "name the project with -C DIR%s",
                     command->passes ? ", and put arguments for the test runner after --" : "");
}
