#include "syntax/tokens.h"

#include <ctype.h>
#include <string.h>

static bool is_prose(TSNode node)
{
    return strstr(ts_node_type(node), "comment") ||
           (text_equal(ts_node_type(node), "expression_statement") &&
            ts_node_child_count(node) == 1 &&
            text_equal(ts_node_type(ts_node_child(node, 0)), "string"));
}

/* Some nodes hold text that none of their children covers, as strings do around an escape. */
static uint64_t hash_gap(struct bytes source, uint32_t start, uint32_t end, uint64_t hash)
{
    for (uint32_t at = start; at < end; at++)
        if (!isspace((unsigned char)source.data[at]))
            return hash_bytes(source.data + start, end - start, hash);
    return hash;
}

uint64_t tokens_hash(const struct outline *outline)
{
    TSTreeCursor cursor = ts_tree_cursor_new(outline->root);
    uint64_t hash = 0, depth = 0;
    uint32_t done = 0;
    for (bool more = true; more;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        uint32_t start = ts_node_start_byte(node), end = ts_node_end_byte(node);
        bool prose = is_prose(node), whole = text_equal(ts_node_type(node), "string_content");
        hash = hash_gap(outline->source, done, start, hash);
        done = start;
        if (!prose && !whole && ts_tree_cursor_goto_first_child(&cursor)) {
            depth++;
            continue;
        }
        if (!prose)
            hash = hash_bytes(outline->source.data + start, end - start, hash + depth);
        done = end;
        for (; more && !ts_tree_cursor_goto_next_sibling(&cursor); depth--)
            more = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    return hash;
}
