/* toml.h: reads one tool's table from a TOML 1.0 file that many tools share. */
#ifndef KILLRATE_SYNTAX_TOML_H
#define KILLRATE_SYNTAX_TOML_H

#include "base/error.h"
#include "base/value.h"

/* Gives [tool.NAME], which is nothing if it is absent. A malformed file is refused only if it
 * seems to have that table. Errors name `path` and the line. */
bool toml_read_tool(struct arena *arena, const char *path, const char *text, const char *name,
                    struct value *table, struct error *err);

#endif
