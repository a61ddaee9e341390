/* settings.h: options as rows, and the values that the command line and the config gave them.
 * Whoever needs an option declares it in a table of its own and reads it by name. */
#ifndef KILLRATE_BASE_SETTINGS_H
#define KILLRATE_BASE_SETTINGS_H

#include "base/error.h"
#include "base/text.h"

enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_PATH,    /* made absolute: from -C on the command line, from the root in the config */
    OPTION_INTEGER, /* from `least` up */
    OPTION_NUMBER,  /* from `least` up */
    OPTION_CHOICE,  /* one of the words in `value`, which are divided by '|' */
};

/* A table of options ends with a row that has no name. */
struct option {
    const char *name;     /* without the dashes; also the config key */
    const char *value;    /* what stands for the value in the help */
    const char *fallback; /* the value when none is given, or NULL */
    const char *help;
    double least;
    enum option_kind kind;
    char letter;
    bool repeats; /* gathers its values instead of keeping the last */
};

struct setting {
    const struct option *option;
    struct strings values;
    bool on_command_line;
};

struct settings {
    LIST_OF(struct setting) all;
    struct strings arguments; /* what is not an option */
    struct strings passed;    /* what follows "--" */
};

/* Declares the table's options. A name that is declared already keeps its first meaning. */
void settings_declare(struct arena *arena, struct settings *settings, const struct option *table);
/* Declares those of the table that `names` has, divided by '|'. */
void settings_declare_some(struct arena *arena, struct settings *settings,
                           const struct option *table, const char *names);
/* NULL if no such option is declared. */
struct setting *settings_find(const struct settings *settings, const char *name);
/* Checks `value` and gives it to the option. A relative path counts from `folder`. */
bool setting_assign(struct arena *arena, struct setting *setting, const char *value,
                    const char *folder, struct error *err);

/* An option that the command does not declare reads as not given. */
bool settings_given(const struct settings *settings, const char *name);
const char *settings_text(const struct settings *settings, const char *name);
struct strings settings_list(const struct settings *settings, const char *name);
bool settings_flag(const struct settings *settings, const char *name);
long long settings_integer(const struct settings *settings, const char *name);
double settings_number(const struct settings *settings, const char *name);

#endif
