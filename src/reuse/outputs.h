/* outputs.h: the files that killrate wrote into the project, such as a report or a keep list. They
 * are remembered beside the store, so that they do not read as changes to the project. */
#ifndef KILLRATE_REUSE_OUTPUTS_H
#define KILLRATE_REUSE_OUTPUTS_H

#include "base/error.h"
#include "base/text.h"

/* Writes the file and remembers its content. */
bool outputs_write(const char *store, const char *path, const char *content, size_t size,
                   struct error *err);
/* Whether a file with that hash is one of the last that were written. */
bool outputs_include(const char *store, uint64_t hash);

#endif
