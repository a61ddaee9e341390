/* file_parts.h: the hashes that reach.txt has for the parts of one file. No I/O. */
#ifndef KILLRATE_POLICY_FILE_PARTS_H
#define KILLRATE_POLICY_FILE_PARTS_H

#include "policy/reach_file.h"
#include "syntax/digest.h"

const char *file_parts_rest(struct arena *arena, const struct reach_file *reach,
                            const struct traced_file *file, const struct digest *digest);
/* Of all functions of that name. */
const char *file_parts_function(struct arena *arena, const struct digest *digest, const char *name);
/* Of all tests of that short name, since a method of a subclass may stand in for another. */
const char *file_parts_test(struct arena *arena, const struct digest *digest,
                            const char *short_name);

#endif
