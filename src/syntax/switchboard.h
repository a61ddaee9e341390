/* switchboard.h: one source file with its mutants behind a switch. No I/O.
 *
 * Each mutant is a copy of the smallest piece of code around it that can be chosen at run time: a
 * condition, a value, a statement or a block. The code calls two functions of the switch:
 *
 *   at(counter)     counts a visit, and tells whether the active mutant is at this counter
 *   below(mutant)   whether the active mutant's number is lower
 *
 * Every function's body starts with a counter too. Each copy has lines of its own, so that a
 * compiler's error names the mutant: render, compile, blame, settle, and render again. */
#ifndef KILLRATE_SYNTAX_SWITCHBOARD_H
#define KILLRATE_SYNTAX_SWITCHBOARD_H

#include "model/matrix.h"
#include "syntax/dialect.h"

/* A mutant stays out if its copy would be larger than the first, or if those of the same piece of
 * code already pass the second. Otherwise a long table in a function would take hours to compile.
 */
enum { MOST_COPY_BYTES = 128 << 10, MOST_BYTES_OF_COPIES = 1 << 20 };

/* How much a copy holds. Trouble only ever widens it. */
enum width { WIDTH_NARROW, WIDTH_BODY, WIDTH_NONE };

struct switched_function {
    TSNode node, body;
    uint32_t first_line, last_line;
    uint32_t opening;   /* the byte at which its counter goes */
    bool is_expression; /* its body is one */
    bool in_macro;
    uint32_t counter;
    enum width width; /* with WIDTH_NONE it is left as it is */
    bool blamed;
};

/* Each turn counts as a visit to its function, so that an endless one shows in the counts. */
struct counted_loop {
    uint32_t opening, function;
};

struct switched_mutant {
    uint32_t index;  /* the caller's */
    uint32_t number; /* the switch's; no counter has the same */
    struct edit edit;
    enum width width;    /* with WIDTH_NONE it is not in the text */
    const char *problem; /* set if it does not compile */
    uint32_t counter;    /* from the last rendering */
    /* Where its copy stands. */
    uint32_t function, start, end; /* the first is NOT_FOUND outside all functions */
    enum form form;
    bool exact, braced;
    const char *blamed;
};

/* What a line of the rendering holds. */
struct rendered_line {
    uint32_t source_line, mutant; /* a place in `mutants`, or NOT_FOUND */
};

struct switchboard {
    struct arena *arena;
    const struct dialect *dialect;
    struct bytes source;
    TSTree *tree;
    uint32_t counter; /* the file's own; NOT_FOUND if the dialect has no footer */
    uint32_t numbers; /* how many counters and mutants it has */
    LIST_OF(struct switched_function) functions; /* by start */
    LIST_OF(struct counted_loop) loops;
    LIST_OF(struct switched_mutant) mutants;
    LIST_OF(struct rendered_line) lines;
    bool blamed;   /* for an error outside every function */
    bool given_up; /* its text is the source */
};

/* The language must have a dialect. Borrows `source`. */
struct switchboard *switchboard_open(struct arena *arena, const struct language *language,
                                     struct bytes source);
void switchboard_close(struct switchboard *board);
void switchboard_add(struct switchboard *board, uint32_t index, struct edit edit);
/* Once all mutants are added: has its numbers start at `first`, and not at 0. */
void switchboard_number_from(struct switchboard *board, uint32_t first);
/* Makes the mutant's copy at least so wide, and as wide as its function asks. */
void switchboard_widen(const struct switchboard *board, struct switched_mutant *mutant,
                       enum width width);
/* The innermost function that holds the bytes, or NULL. */
const struct switched_function *switchboard_function(const struct switchboard *board,
                                                     uint32_t start, uint32_t end);
/* `import` is the path by which the language imports the switch, if it needs one. */
struct bytes switchboard_render(struct arena *arena, struct switchboard *board, const char *import);
/* Notes an error on a line of the last rendering. With `copies_only`, other lines are ignored. */
void switchboard_blame(struct switchboard *board, uint32_t line, const char *message,
                       bool copies_only);
/* Drops or widens what was blamed. False if that changes nothing. */
bool switchboard_settle(struct switchboard *board);

#endif
