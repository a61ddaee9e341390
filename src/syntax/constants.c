#include "syntax/constants.h"

#include <stdlib.h>

void constants_take(struct arena *arena, struct constants *constants, const struct match *match)
{
    TSNode passive = match_node(match, "passive"), value = match_node(match, "bound");
    if (!ts_node_is_null(passive))
        LIST_PUSH(arena, &constants->passive, passive.id);
    if (ts_node_is_null(value))
        return;
    struct binding binding = { value, node_text(arena, match->source, match_node(match, "name")),
                               0 };
    TSNode body = match_node(match, "body");
    if (!ts_node_is_null(body)) {
        /* Only a line of its own tells running the body from defining the function. */
        binding.body_line = ts_node_start_point(body).row + 1;
        binding.name = arena_printf(arena, "%s()", binding.name);
        if (ts_node_end_point(ts_node_prev_sibling(body)).row + 1 == binding.body_line)
            return;
    }
    LIST_PUSH(arena, &constants->bindings, binding);
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE((uintptr_t)*(const void *const *)left, (uintptr_t)*(const void *const *)right);
}

static int compare_bindings(const void *left, const void *right)
{
    const struct binding *a = left, *b = right;
    return COMPARE(ts_node_start_byte(a->value), ts_node_start_byte(b->value));
}

/* Whether every named node from the value down to the change is passive. */
static bool is_passive(const struct constants *constants, TSNode value, const struct change *change)
{
    TSNode target = ts_node_named_descendant_for_byte_range(value, change->start, change->end);
    for (TSNode node = value; !ts_node_is_null(node) && constants->passive.count;
         node = ts_node_child_with_descendant(node, target)) {
        if (!bsearch(&node.id, constants->passive.items, constants->passive.count, sizeof node.id,
                     compare_ids))
            return false;
        if (ts_node_eq(node, target))
            return true;
    }
    return false;
}

void constants_mark(struct constants *constants, struct outline *outline)
{
    sort_items(constants->passive.items, constants->passive.count, sizeof(void *), compare_ids);
    sort_items(constants->bindings.items, constants->bindings.count, sizeof(struct binding),
               compare_bindings);
    size_t next = 0;
    for (size_t i = 0; i < outline->changes.count; i++) {
        struct change *change = &outline->changes.items[i];
        while (next < constants->bindings.count &&
               ts_node_start_byte(constants->bindings.items[next].value) <= change->start)
            next++;
        const struct binding *binding = next ? &constants->bindings.items[next - 1] : NULL;
        if (binding && change->end <= ts_node_end_byte(binding->value) &&
            is_passive(constants, binding->value, change)) {
            change->constant = binding->name;
            change->body_line = binding->body_line;
        }
    }
}
