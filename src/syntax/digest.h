/* digest.h: a source file as hashes of its parts, to tell which of them an edit changed. Layout
 * does not count, and in Python neither do comments. No I/O. */
#ifndef KILLRATE_SYNTAX_DIGEST_H
#define KILLRATE_SYNTAX_DIGEST_H

#include "syntax/syntax.h"

/* An outermost function. */
struct function_digest {
    const char *name;       /* "Cart.total"; several may share it */
    const char *short_name; /* "total" */
    uint32_t first_line, body_line, last_line;
    uint64_t hash; /* of its body; for a test, of all of it with its decorators */
    bool is_test;  /* by its name, and nothing else in the file refers to it */
};

struct digest {
    bool parsed; /* otherwise it says nothing */
    /* Of all that the functions' hashes leave out: imports, constants, signatures and decorators.
     * It also has what shows of a body without a call: its docstring, and whether it yields. */
    uint64_t outside;
    LIST_OF(struct function_digest) functions; /* by line */
    /* Loading it may change more than the file's own names, as a call at its top level may. */
    bool has_effects;
};

/* Only with `holds_tests` is any function a test. */
struct digest digest_file(struct arena *arena, struct syntax *syntax, const char *path,
                          struct bytes source, bool holds_tests);

#endif
