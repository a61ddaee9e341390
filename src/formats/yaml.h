/* yaml.h: reads a small YAML file that a person wrote, as text. It guesses no types. */
#ifndef KILLRATE_FORMATS_YAML_H
#define KILLRATE_FORMATS_YAML_H

#include "base/error.h"
#include "base/text.h"

enum yaml_shape { SHAPE_NOTHING, SHAPE_TEXT, SHAPE_LIST, SHAPE_MAP };

struct yaml_value {
    enum yaml_shape shape; /* nothing: empty, or a bare ~ or null */
    const char *key;       /* inside a map */
    const char *text;
    size_t line;
    LIST_OF(struct yaml_value) members;
};

/* Takes any encoding that text_decode does. Refuses a repeated key, a second document, aliases,
 * and more than 1 MiB or 16 levels. Errors name the file and line. */
bool yaml_read_file(struct arena *arena, const char *path, struct yaml_value *root,
                    struct error *err);

#endif
