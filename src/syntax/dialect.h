/* dialect.h: how a language writes a choice between two pieces of code, and where such a
 * choice may stand. Lists are divided by '|'; a slot is "parent_type.field". */
#ifndef KILLRATE_SYNTAX_DIALECT_H
#define KILLRATE_SYNTAX_DIALECT_H

#include "base/buffer.h"
#include "syntax/language.h"

enum form { FORM_CONDITION, FORM_VALUE, FORM_STATEMENTS, FORM_COUNT };

struct dialect {
    const char *language;
    /* Declares the switch; "$A" is its import path. It follows the node of type `header_after`, or
     * else starts the file. */
    const char *header, *header_after;
    /* Ends the file; may be NULL. "$F" is the file's own counter, which shows that it was loaded,
     * and "$S" is what `list_state` writes. */
    const char *footer;
    void (*list_state)(struct bytes source, TSNode root, struct buffer *out);
    const char *prefix; /* before the switch's functions, `at` and `below` */
    /* "$A" if the test "$T" holds, else "$B". "$U" asks again by `on`, which counts no visit. */
    const char *choices[FORM_COUNT];
    const char *functions;
    const char *loops;     /* node types whose turns are counted; their `body` has braces */
    const char *constants; /* node types that the compiler evaluates, even within a function */
    const char *conditions, *values; /* slots */
    /* Whether such a value gets the choice of a condition; may be NULL. */
    bool (*is_boolean)(TSNode value);
    const char *braced;     /* those of `values` that need braces around a choice */
    const char *braces[2];  /* what stands for those braces, if not "{" and "}" */
    const char *statements; /* node types that declare nothing; NULL for any not refused */
    const char *holders;    /* what a statement's parent must be; NULL for anything */
    const char *blocks;     /* node types whose content can be copied as a whole */
    /* Whether a statement at the start of a body must stay before the counter; may be NULL. */
    bool (*stays_first)(struct bytes source, TSNode statement);
    const char *leave; /* a statement that ends any function as an empty body would; may be NULL */
    /* Each copy gets braces on its own lines, since the compiler reports a block that lacks its
     * value where that block opens. */
    bool braces_copies;
    bool counts_expressions; /* a body that is an expression gets a counter, before a comma */
    bool outside_bodies;     /* a choice may stand outside the bodies of functions too */
    /* A narrow copy compiles exactly if the patched code does. Otherwise only a body's copy tells.
     */
    bool exact;
    /* Whether a choice there would change the meaning, or not compile. `node` may be a function. */
    bool (*refuses)(struct bytes source, TSNode node, enum form form);
};

/* NULL for a language that is not switched at build time. */
const struct dialect *dialect_of(const struct language *language);

static inline bool node_is(TSNode node, const char *types)
{
    return types && !ts_node_is_null(node) && text_in_list(types, '|', ts_node_type(node));
}

TSNode node_field(TSNode node, const char *field);
/* Whether a node of one of `types` is at or below `node`, and not below one of `fences`. */
bool node_holds(TSNode node, const char *types, const char *fences);
/* Whether the node stands in one of the slots, which may be NULL. */
bool node_fills(TSNode node, const char *slots);

#endif
