/* code_needs.h: from the functions that a test ran on clean code to those that it may run on a
 * mutant. A mutant can send a test down a branch that calls something else, and no trace of clean
 * code shows that. So a test may need each function that its code names, and so on from there. One
 * that is watched (watched.h) counts only for the cells that entered it, or that were not watched.
 * With each function come the declarations that it needs (declaration_graph.h). */
#ifndef KILLRATE_REUSE_CODE_NEEDS_H
#define KILLRATE_REUSE_CODE_NEEDS_H

#include "reuse/code_files.h"

/* For the tests that need the same files. */
struct code_needs;

struct needed_code {
    uint64_t hash;           /* of what all of a test's cells need */
    uint64_t named;          /* of the watched functions that it can name */
    uint64_t outside;        /* of all code outside functions, in the files that it needs */
    struct keys ran, loaded; /* sorted: the watched functions in `hash` */
};

/* The tests use the files in `used` on clean code. `loaded` are the lines that run while tests are
 * loaded. `watched` has a set for each file. If it is NULL, every file counts as a whole, less its
 * comments. The lists of keys live in `kept`. */
struct code_needs *code_needs_new(struct arena *arena, struct arena *kept, struct code_files *files,
                                  const struct matrix *matrix, struct ids used, struct ids needed,
                                  const struct line *loaded, size_t count,
                                  const struct bitset *watched);

/* What a test's own code is. */
struct test_code {
    const char *id;        /* it names the test's function */
    uint32_t file;         /* may be NOT_FOUND */
    struct ids examples;   /* the words of the documentation that it may be made from */
    bool is_whole_program; /* then its id names no function */
    bool is_unread; /* it is written in no code that killrate reads, so it may name anything */
};

/* All that a test needs in those files, if it runs these lines. */
struct needed_code code_needs_find(const struct code_needs *needs, struct test_code test,
                                   const struct line *lines, size_t count);

#endif
