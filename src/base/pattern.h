/* pattern.h: shell patterns for paths. In all of them, a part "**" stands for any number of
 * folders. */
#ifndef KILLRATE_BASE_PATTERN_H
#define KILLRATE_BASE_PATTERN_H

#include "base/text.h"

/* Whether one of the '|'-divided shell patterns matches the relative `path` or a folder above it.
 * A pattern with a slash before its end counts from the start; any other matches a name anywhere.
 */
bool path_matches(const char *patterns, const char *path);
/* The files that match, sorted. A relative pattern counts from `folder`. As in a shell, a star
 * matches neither a slash nor the dot that starts a name. */
struct strings pattern_find_files(struct arena *arena, const char *folder, const char *pattern);

#endif
