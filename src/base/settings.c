#include "base/settings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"

struct setting *settings_find(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->all.count; i++)
        if (text_equal(settings->all.items[i].option->name, name))
            return &settings->all.items[i];
    return NULL;
}

void settings_declare(struct arena *arena, struct settings *settings, const struct option *table)
{
    for (const struct option *option = table; option && option->name; option++)
        if (!settings_find(settings, option->name))
            LIST_PUSH(arena, &settings->all, (struct setting){ .option = option });
}

static const char *flag_value(const char *value)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(words[i], value) == 0)
            return words[i % 2];
    return NULL;
}

static bool number_fits(const struct option *option, const char *value)
{
    char *end = NULL;
    errno = 0;
    double number =
        option->kind == OPTION_INTEGER ? (double)strtoll(value, &end, 10) : strtod(value, &end);
    return !errno && end != value && !*end && isfinite(number) && number >= option->least;
}

bool setting_assign(struct arena *arena, struct setting *setting, const char *value,
                    const char *folder, struct error *err)
{
    const struct option *option = setting->option;
    const char *wanted = NULL, *given = value;
    switch (option->kind) {
    case OPTION_FLAG:
        value = flag_value(value);
        wanted = value ? NULL : "true or false";
        break;
    case OPTION_PATH:
        wanted = *value ? NULL : "a path";
        value = path_normalize(arena, path_join(arena, folder, value));
        break;
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        if (!number_fits(option, value))
            wanted = arena_printf(arena, "a %snumber of at least %g",
                                  option->kind == OPTION_INTEGER ? "whole " : "", option->least);
        break;
    case OPTION_CHOICE:
        if (!text_in_list(option->value, '|', value))
            wanted = arena_printf(arena, "one of %s",
                                  strings_join(arena, text_split(arena, option->value, '|'), ", "));
        break;
    case OPTION_TEXT:
        break;
    }
    if (wanted) {
        error_set(err, ERROR_INPUT, "--%s cannot be '%s'", option->name, given);
        return FAIL_HINT(err, "give %s", wanted);
    }
    if (!option->repeats)
        setting->values.count = 0;
    LIST_PUSH(arena, &setting->values, value);
    return true;
}

struct strings settings_list(const struct settings *settings, const char *name)
{
    const struct setting *setting = settings_find(settings, name);
    return setting ? setting->values : (struct strings){ 0 };
}

bool settings_given(const struct settings *settings, const char *name)
{
    return settings_list(settings, name).count > 0;
}

const char *settings_text(const struct settings *settings, const char *name)
{
    const struct setting *setting = settings_find(settings, name);
    if (!setting)
        return NULL;
    size_t count = setting->values.count;
    return count ? setting->values.items[count - 1] : setting->option->fallback;
}

bool settings_flag(const struct settings *settings, const char *name)
{
    return text_equal(settings_text(settings, name), "true");
}

long long settings_integer(const struct settings *settings, const char *name)
{
    const char *text = settings_text(settings, name);
    return text ? strtoll(text, NULL, 10) : 0;
}

double settings_number(const struct settings *settings, const char *name)
{
    const char *text = settings_text(settings, name);
    return text ? strtod(text, NULL) : 0;
}

void settings_declare_some(struct arena *arena, struct settings *settings,
                           const struct option *table, const char *names)
{
    for (const struct option *option = table; option->name; option++)
        if (text_in_list(names, '|', option->name) && !settings_find(settings, option->name))
            LIST_PUSH(arena, &settings->all, (struct setting){ .option = option });
}
