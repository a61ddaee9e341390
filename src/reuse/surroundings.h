/* surroundings.h: what the copies hold beyond the matrix's files: links, modes, and the rest of the
 * repository. Of another project in the same repository, only one that this project names counts.
 */
#ifndef KILLRATE_REUSE_SURROUNDINGS_H
#define KILLRATE_REUSE_SURROUNDINGS_H

#include "base/project.h"

/* `text` is the project's code and settings. */
uint64_t surroundings_hash(const struct project *project, const char *text);
/* Of a text that may hold the project's path, the same wherever it is checked out. */
uint64_t hash_without_top(const struct project *project, const char *text);
/* Whether the text has that name, and not merely a longer one. */
bool text_has_name(const char *text, const char *name);

#endif
