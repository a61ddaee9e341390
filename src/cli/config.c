#include "cli/config.h"

#include "base/file.h"
#include "formats/yaml.h"

/* The key for what follows "--" on the command line. */
#define PASSED_KEY "args"

struct config {
    struct arena *arena;
    const char *root;
};

static const char *option_name(struct arena *arena, const char *key)
{
    char *name = arena_strdup(arena, key + (text_starts_with(key, "--") ? 2 : 0));
    for (char *at = name; *at; at++)
        *at = *at == '_' ? '-' : *at;
    return name;
}

/* A list gives several values, and a map "key=value" for each member. */
static bool values_of(struct arena *arena, const struct yaml_value *entry, struct strings *values,
                      struct error *err)
{
    if (entry->shape == SHAPE_TEXT)
        LIST_PUSH(arena, values, entry->text);
    for (size_t i = 0; i < entry->members.count; i++) {
        const struct yaml_value *member = &entry->members.items[i];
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

static bool assign(const struct config *config, struct setting *setting,
                   const struct yaml_value *entry, struct error *err)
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

/* Passes if the entry suits `only`, or with NULL, any command. */
static bool check_entry(const struct config *config, const struct command *only,
                        const struct yaml_value *entry, struct error *err)
{
    struct arena *arena = config->arena;
    const char *name = option_name(arena, entry->key);
    struct strings names = { 0 }, values = { 0 };
    if (text_equal(name, PASSED_KEY))
        return values_of(arena, entry, &values, err);
    for (const struct command *const *command = commands; *command; command++) {
        if (only && *command != only)
            continue;
        struct settings settings = command_settings(arena, *command);
        struct setting *setting = settings_find(&settings, name);
        if (setting && assign(config, setting, entry, err))
            return true;
        for (size_t i = 0; i < settings.all.count; i++)
            LIST_PUSH(arena, &names, settings.all.items[i].option->name);
    }
    if (strings_contain(names, name))
        return false;
    strings_sort(&names);
    struct strings near = text_closest(arena, name, names, 1);
    error_set(err, ERROR_INPUT, "unknown key '%s'", entry->key);
    return near.count ? FAIL_HINT(err, "did you mean '%s'?", near.items[0])
                      : FAIL_HINT(err, "the keys are the options in 'killrate COMMAND --help'");
}

/* What does not suit this command was written for another. */
static void take_entry(const struct config *config, struct settings *settings, bool has_passed,
                       const struct yaml_value *entry)
{
    const char *name = option_name(config->arena, entry->key);
    struct setting *setting = settings_find(settings, name);
    struct error unsuited;
    if (setting)
        assign(config, setting, entry, &unsuited);
    if (text_equal(name, PASSED_KEY) && !has_passed) {
        settings->passed = (struct strings){ 0 };
        values_of(config->arena, entry, &settings->passed, &unsuited);
    }
}

bool config_load(struct context *context, const struct command *command, struct error *err)
{
    struct config config = { context->arena, context->project.root };
    const char *name = project_has(&context->project, PROJECT_POLICY "/config.yaml")
                           ? PROJECT_POLICY "/config.yaml"
                           : PROJECT_POLICY "/config.yml";
    const char *path = project_path(config.arena, &context->project, name);
    struct yaml_value root;
    if (!file_exists(path))
        return true;
    if (!yaml_read_file(config.arena, path, &root, err))
        return false;
    if (root.shape != SHAPE_MAP && root.shape != SHAPE_NOTHING) {
        error_set(err, ERROR_INPUT, "%s:%zu: it holds no keys", path, root.line);
        return FAIL_HINT(err, "write one 'option: value' a line, with a space after the colon");
    }
    bool has_passed = context->settings.passed.count > 0;
    /* Sections come second, so that they win. */
    for (int sections = 0; sections < 2; sections++)
        for (size_t i = 0; i < root.members.count; i++) {
            const struct yaml_value *member = &root.members.items[i];
            bool nests = member->shape == SHAPE_MAP || member->shape == SHAPE_NOTHING;
            const struct command *section = nests ? command_find(member->key) : NULL;
            if ((section != NULL) != sections)
                continue;
            for (size_t k = 0; k < (section ? member->members.count : 1); k++) {
                const struct yaml_value *entry = section ? &member->members.items[k] : member;
                if (!check_entry(&config, section, entry, err))
                    return FAIL_WRAP(err, "%s:%zu", path, entry->line);
                if (!section || section == command)
                    take_entry(&config, &context->settings, has_passed, entry);
            }
        }
    return true;
}
