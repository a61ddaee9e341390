/* code_needs.h: from the functions that a test ran on clean code to those that it may run on a
 * mutant. A mutant can send a test down a branch that calls something else, and no trace of clean
 * code shows that. So a test also needs each function that its code names, and so on from there. */
#ifndef KILLRATE_REUSE_CODE_NEEDS_H
#define KILLRATE_REUSE_CODE_NEEDS_H

#include "reuse/code_files.h"

/* For the tests that need the same files. */
struct code_needs;

/* `loaded` are the lines that run while tests are loaded. Without `by_function`, every file counts
 * as a whole, less its comments. */
struct code_needs *code_needs_new(struct arena *arena, struct code_files *files,
                                  const struct matrix *matrix, struct ids needed,
                                  const struct line *loaded, size_t count, bool by_function);
/* A hash of all that a test needs in those files, if it runs these lines. Its id names its own
 * function. */
uint64_t code_needs_hash(const struct code_needs *needs, const char *id, const struct line *lines,
                         size_t count);

#endif
