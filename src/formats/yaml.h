/* yaml.h: reads a small YAML file that a person wrote, as text. It guesses no types. */
#ifndef KILLRATE_FORMATS_YAML_H
#define KILLRATE_FORMATS_YAML_H

#include "base/error.h"
#include "base/value.h"

/* Takes any encoding that text_decode does. Refuses a repeated key, a second document, aliases,
 * and more than 1 MiB or 16 levels. Errors name the file and line. */
bool yaml_read_file(struct arena *arena, const char *path, struct value *root, struct error *err);

#endif
