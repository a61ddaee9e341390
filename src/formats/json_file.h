/* json_file.h: reads a JSON file whole, in any encoding that text_decode takes. */
#ifndef KILLRATE_FORMATS_JSON_FILE_H
#define KILLRATE_FORMATS_JSON_FILE_H

#include <jansson.h>

#include "base/error.h"
#include "base/value.h"

enum { JSON_FILE_DEPTH_LIMIT = 64 };

/* Comments (//, #, and in the style of C) and a comma before a closing bracket are skipped. A
 * repeated key, deeper nesting and a file above `limit_mib` are refused. Errors name the file and
 * the line. The caller releases `root`. */
bool json_file_read(const char *path, size_t limit_mib, json_t **root, struct error *err);
/* A copy as text, without lines. `json` may be NULL. */
struct value json_as_value(struct arena *arena, json_t *json);

#endif
