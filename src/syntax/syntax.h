/* syntax.h: parses a source file into its functions and the changes that operators offer. No I/O.
 */
#ifndef KILLRATE_SYNTAX_SYNTAX_H
#define KILLRATE_SYNTAX_SYNTAX_H

#include "base/error.h"
#include "model/matrix.h"
#include "syntax/unmutated.h"

struct function {
    const char *name;    /* "Cart.total" */
    uint32_t start, end; /* bytes */
    uint32_t body_start;
    uint32_t first_line, last_line;
    bool outermost; /* no other function's body holds it */
};

struct change {
    uint32_t start, end;
    const char *text, *class, *operator;
    uint32_t pattern; /* its pattern's place in the query */
    bool blunt;
    const char *constant; /* these two are as in `struct edit` */
    uint32_t body_line;
};

struct change_list {
    struct change *items;
    size_t count, capacity;
};

/* A parsed file. */
struct outline {
    const struct language *language;
    struct bytes source;
    TSNode root;
    LIST_OF(struct function) functions; /* by start */
    struct change_list changes;         /* by start; without those that cannot matter */
    struct unmutated_list unmutated;
    LIST_OF(struct line_range) test_code; /* that stands among the product's */
};

/* A parser and its compiled queries, for one thread. */
struct syntax;

struct syntax *syntax_open(void);
void syntax_close(struct syntax *syntax);
/* The outline lasts until the next parse, and borrows `source`. */
bool syntax_parse(struct syntax *syntax, const struct language *language, struct bytes source,
                  const struct outline **outline, struct error *err);
/* The same for the code within macros too. The rest of such a macro is then no part of the tree. */
bool syntax_parse_with_macros(struct syntax *syntax, const struct language *language,
                              struct bytes source, const struct outline **outline,
                              struct error *err);
/* Adds the names of the language's operators and classes. They last until syntax_close. */
bool syntax_operators(struct arena *arena, struct syntax *syntax, const struct language *language,
                      struct strings *names, struct error *err);

/* The innermost function that holds those bytes, or NULL. */
const struct function *outline_function(const struct outline *outline, uint32_t start,
                                        uint32_t end);
/* Fills in the edit's site and unit. */
void outline_locate(const struct outline *outline, struct edit *edit);

#endif
