/* test_key.h: a hash of what a test's results depend on. A cell stands while this key and that of
 * its row (cache_key.h) are the same, and so are its strays (strays.h). */
#ifndef KILLRATE_REUSE_TEST_KEY_H
#define KILLRATE_REUSE_TEST_KEY_H

#include "reuse/code_needs.h"
#include "reuse/line_moves.h"
#include "reuse/scope.h"

struct test_needs {
    /* Of the files, functions and declarations that it needs (dependencies.h, code_needs.h), or of
     * all of them where that is in doubt, and of what it did on clean code. */
    uint64_t key;
    struct needed_code code; /* with what single cells may need beyond that */
};

/* Finds each test's needs, once its trace is known, and sets its `inputs`. Those have its key and
 * all code outside functions in its files. So after any edit to a declaration it is traced again,
 * and the trace shows whether it came upon new code in a way that names do not tell. */
struct test_needs *test_keys_set(struct arena *arena, const struct reuse_scope *scope);
/* The tests of an earlier matrix whose `inputs` would be the same today. */
struct bitset test_keys_unchanged(struct arena *arena, const struct reuse_scope *scope,
                                  const struct matrix *earlier, struct line_moves *moves);
/* For each test, a name that outlasts a move. The id of a Rust doctest has its line. */
struct strings test_keys_names(struct arena *arena, const struct matrix *matrix);

#endif
