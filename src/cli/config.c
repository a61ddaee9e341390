#include "cli/config.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "cli/config_files.h"

/* The key for what follows "--" on the command line. */
#define PASSED_KEY "args"

struct entry {
    const char *path;
    const struct command *section; /* NULL at the top level */
    const struct value *value;
    const char *name;       /* the option's */
    struct setting checked; /* `option` is NULL for PASSED_KEY */
};

struct config {
    struct arena *arena;
    const char *root;
    LIST_OF(struct entry) entries; /* a later one wins */
};

/* "--budget-ms", "budget_ms" and "budgetMs" are "budget-ms". */
static const char *option_name(struct arena *arena, const char *key)
{
    struct buffer name = { 0 };
    for (const char *at = key + (text_starts_with(key, "--") ? 2 : 0); *at; at++)
        if (at > key && islower((unsigned char)at[-1]) && isupper((unsigned char)*at))
            buffer_printf(&name, "-%c", tolower((unsigned char)*at));
        else
            buffer_add_char(&name, (char)(*at == '_' ? '-' : *at));
    return buffer_finish(&name, arena);
}

/* A list gives several values, and a map "key=value" for each member. */
static bool values_of(struct arena *arena, const struct value *entry, struct strings *values,
                      struct error *err)
{
    if (entry->shape == SHAPE_TEXT)
        LIST_PUSH(arena, values, entry->text);
    for (size_t i = 0; i < entry->members.count; i++) {
        const struct value *member = &entry->members.items[i];
        if (member->shape != SHAPE_TEXT) {
            error_set(err, ERROR_INPUT, "'%s' holds something other than text", entry->key);
            return FAIL_HINT(err, "give it a value, or a list of values");
        }
        LIST_PUSH(arena, values,
                  member->key ? arena_printf(arena, "%s=%s", member->key, member->text)
                              : member->text);
    }
    return true;
}

static bool assign(const struct config *config, struct setting *setting, const struct value *entry,
                   struct error *err)
{
    struct strings values = { 0 };
    if (!values_of(config->arena, entry, &values, err))
        return false;
    if (values.count > 1 && !setting->option->repeats) {
        error_set(err, ERROR_INPUT, "'%s' has several values", entry->key);
        return FAIL_HINT(err, "give it one");
    }
    struct setting checked = { .option = setting->option };
    for (size_t i = 0; i < values.count; i++)
        if (!setting_assign(config->arena, &checked, values.items[i], config->root, err))
            return false;
    if (!setting->on_command_line)
        *setting = checked;
    return true;
}

/* Passes if the entry suits its section, or at the top level, any command. */
static bool check_entry(const struct config *config, struct entry *entry, struct error *err)
{
    struct arena *arena = config->arena;
    const char *name = entry->name;
    struct strings names = { 0 };
    if (text_equal(name, PASSED_KEY))
        return values_of(arena, entry->value, &entry->checked.values, err);
    for (const struct command *const *command = commands; *command; command++) {
        if (entry->section && *command != entry->section)
            continue;
        struct settings settings = command_settings(arena, *command);
        struct setting *setting = settings_find(&settings, name);
        if (setting && assign(config, setting, entry->value, err)) {
            entry->checked = *setting;
            return true;
        }
        for (size_t i = 0; i < settings.all.count; i++)
            LIST_PUSH(arena, &names, settings.all.items[i].option->name);
    }
    if (strings_contain(names, name))
        return false;
    strings_sort(&names);
    struct strings near = text_closest(arena, name, names, 1);
    error_set(err, ERROR_INPUT, "unknown key '%s'", entry->value->key);
    return near.count ? FAIL_HINT(err, "did you mean '%s'?", near.items[0])
                      : FAIL_HINT(err, "the keys are the options in 'killrate COMMAND --help'");
}

static bool have_same_values(struct setting a, struct setting b)
{
    bool numbers =
        a.option && (a.option->kind == OPTION_NUMBER || a.option->kind == OPTION_INTEGER);
    bool same = a.values.count == b.values.count;
    for (size_t i = 0; same && i < a.values.count; i++)
        same = numbers ? strtod(a.values.items[i], NULL) == strtod(b.values.items[i], NULL)
                       : text_equal(a.values.items[i], b.values.items[i]);
    return same;
}

static bool add_entry(struct config *config, const char *path, const struct command *section,
                      const struct value *value, struct error *err)
{
    struct arena *arena = config->arena;
    struct entry entry = {
        .path = path, .section = section, .value = value, .name = option_name(arena, value->key)
    };
    const char *place = config_file_place(arena, path, value);
    if (!check_entry(config, &entry, err))
        return FAIL_WRAP(err, "%s", place);
    for (size_t i = 0; i < config->entries.count; i++) {
        const struct entry *other = &config->entries.items[i];
        if (other->path == path || other->section != section ||
            !text_equal(other->name, entry.name) || have_same_values(other->checked, entry.checked))
            continue;
        error_set(err, ERROR_INPUT, "'%s' is '%s' in %s, but '%s' in %s", entry.name,
                  strings_join(arena, other->checked.values, ", "),
                  config_file_place(arena, other->path, other->value),
                  strings_join(arena, entry.checked.values, ", "), place);
        return FAIL_HINT(err, "keep it in one of the two files");
    }
    LIST_PUSH(arena, &config->entries, entry);
    return true;
}

/* Adds the entries of the file's sections, or those of its top level. */
static bool add_entries(struct config *config, const struct config_file *file, bool of_sections,
                        struct error *err)
{
    for (size_t i = 0; i < file->root.members.count; i++) {
        const struct value *member = &file->root.members.items[i];
        bool nests = member->shape == SHAPE_MAP || member->shape == SHAPE_NOTHING;
        const struct command *section = nests ? command_find(member->key) : NULL;
        if ((section != NULL) != of_sections)
            continue;
        for (size_t k = 0; k < (section ? member->members.count : 1); k++)
            if (!add_entry(config, file->path, section,
                           section ? &member->members.items[k] : member, err))
                return false;
    }
    return true;
}

bool config_load(struct context *context, const struct command *command, struct error *err)
{
    struct config config = { .arena = context->arena, .root = context->project.root };
    struct config_files files;
    if (!config_files_read(config.arena, &context->project, &files, err))
        return false;
    for (int sections = 0; sections < 2; sections++)
        for (size_t i = 0; i < files.count; i++)
            if (!add_entries(&config, &files.items[i], sections, err))
                return false;
    struct settings *settings = &context->settings;
    bool has_passed = settings->passed.count > 0;
    for (size_t i = 0; i < config.entries.count; i++) {
        const struct entry *entry = &config.entries.items[i];
        struct setting *setting = settings_find(settings, entry->name);
        if (entry->section && entry->section != command)
            continue;
        /* What does not suit this command was written for another. */
        if (setting)
            assign(&config, setting, entry->value, &(struct error){ 0 });
        if (text_equal(entry->name, PASSED_KEY) && !has_passed)
            settings->passed = entry->checked.values;
    }
    return true;
}
