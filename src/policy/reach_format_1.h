/* reach_format_1.h: reads the first format of reach.txt. It has each test's id, and below that,
 * indented, "path", "path::function", "path::*", or "?" or "*" for unknown reach. It does not say
 * which functions run while tests are loaded, so every file counts as a whole. No I/O. */
#ifndef KILLRATE_POLICY_REACH_FORMAT_1_H
#define KILLRATE_POLICY_REACH_FORMAT_1_H

#include "policy/reach_file.h"

struct reach_file reach_format_1_parse(struct arena *arena, char *text);

#endif
