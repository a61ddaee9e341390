/* digest.h: a source file as hashes of its parts, to tell which of them an edit changed. It is the
 * one measure of that, for `run`, --since, `gate` and `apply`. Layout and plain comments do not
 * count. No I/O. */
#ifndef KILLRATE_SYNTAX_DIGEST_H
#define KILLRATE_SYNTAX_DIGEST_H

#include "syntax/syntax.h"

/* An outermost function. */
struct function_digest {
    const char *name;       /* "Cart.total"; several may share it */
    const char *short_name; /* "total" */
    uint32_t start, end;    /* bytes, with its decorators */
    uint32_t start_line;    /* of `start` */
    uint32_t first_line, body_line, last_line;
    uint64_t hash;  /* of its body; for a test, of all of it with its decorators */
    uint64_t shape; /* of its name, and of what shows of its body without a call; 0 for a test */
    bool is_test;   /* by its name or attribute, and nothing else in the file refers to it */
};

/* A line on which code starts. */
struct code_line {
    uint32_t number, tokens;
    uint32_t last_number;   /* where its last token ends */
    uint32_t function;      /* whose body it is in; NOT_FOUND for none */
    uint64_t unit;          /* a hash of that function, or of the code outside functions */
    uint32_t tokens_before; /* there */
};

/* A token that counts for the digest's `outside`. */
struct outside_token {
    uint32_t start, size;
    uint64_t hash;
    bool is_in_head;    /* of a function */
    bool names_nothing; /* though it has words */
};

struct digest {
    bool parsed; /* otherwise it says nothing */
    /* Of all that the functions' hashes leave out: imports, constants, signatures and decorators.
     * It also has what shows of a body without a call: its docstring, and whether it yields. */
    uint64_t outside;
    LIST_OF(struct outside_token) tokens;
    LIST_OF(struct function_digest) functions; /* by line */
    LIST_OF(struct code_line) lines;
    uint64_t whole;    /* of all of that */
    uint64_t examples; /* of the code in Rust's doc comments, which the other hashes leave out */
    /* Loading it may change more than the file's own names, as a call at its top level may. */
    bool has_effects;
};

/* Only with `holds_tests` is any function a test. */
struct digest digest_file(struct arena *arena, struct syntax *syntax, const char *path,
                          struct bytes source, bool holds_tests);

struct digest digest_outline(struct arena *arena, const struct outline *outline, bool holds_tests);
/* For digest_outline: fills in `unit` and `tokens_before`. */
void digest_number_lines(struct digest *digest);
/* The outermost function whose body holds the line, or NULL. */
const struct function_digest *digest_function_at(const struct digest *digest, uint32_t line);
/* The place of the first function that the line is any part of, its head included; or NOT_FOUND. */
uint32_t digest_function_around(const struct digest *digest, uint32_t line);
/* A hash of the function at that place, by its name and its body. NOT_FOUND stands for the rest. */
uint64_t digest_unit(const struct digest *digest, uint32_t f);
/* A hash of the line's function and of its place there, which outlasts edits elsewhere. */
uint64_t digest_place(const struct digest *digest, uint32_t line);
/* For each line of `before` up to its last code: its number in `now`, or 0 if its function, or the
 * code outside functions that it is a part of, has changed or is laid out otherwise. */
struct ids digest_moves(struct arena *arena, const struct digest *before, const struct digest *now);

#endif
