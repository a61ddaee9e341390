/* unmutated.h: what a test can check and no mutant changes, such as a table, a macro, derived code,
 * or the answer that there is nothing. No I/O. */
#ifndef KILLRATE_SYNTAX_UNMUTATED_H
#define KILLRATE_SYNTAX_UNMUTATED_H

#include "syntax/query.h"

struct line_range {
    uint32_t first, last;
};

static inline bool line_range_holds(struct line_range range, uint32_t line)
{
    return range.first <= line && line <= range.last;
}

static inline struct line_range node_lines(TSNode node)
{
    return (struct line_range){ ts_node_start_point(node).row + 1,
                                ts_node_end_point(node).row + 1 };
}

struct unmutated {
    const char *name;
    struct line_range lines;
    uint32_t body_start, body_end; /* bytes, of a function; it counts only if it has no mutant */
    bool is_result; /* of a function that a trace shows; no trace shows the other kinds */
    /* Tests name a type or a constant just to make a value, so naming it may not be enough. Each of
     * these may be NULL. The last two are regular expressions. */
    const char *value, *checked_by, *not_checked_by;
};

struct unmutated_list {
    struct unmutated *items;
    size_t count, capacity;
};

/* Takes a match's @unmutated, and ignores others. */
void unmutated_take(struct arena *arena, struct unmutated_list *list, const struct match *match);
struct unmutated unmutated_copy(struct arena *arena, struct unmutated declaration);
/* For code that names the declaration. */
bool unmutated_is_checked_by(const struct unmutated *declaration, const char *code);

#endif
