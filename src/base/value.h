/* value.h: what a small YAML, TOML or JSON file holds, as text. No types are guessed. */
#ifndef KILLRATE_BASE_VALUE_H
#define KILLRATE_BASE_VALUE_H

#include "base/arena.h"

enum value_shape { SHAPE_NOTHING, SHAPE_TEXT, SHAPE_LIST, SHAPE_MAP };

struct value {
    enum value_shape shape; /* nothing: absent, empty, or null */
    const char *key;        /* inside a map */
    const char *text;
    size_t line; /* 0 if not known */
    LIST_OF(struct value) members;
};

#endif
