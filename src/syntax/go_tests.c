#include "syntax/go_tests.h"

#include <string.h>

static void add_node(struct buffer *out, struct bytes source, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    buffer_add(out, source.data + start, ts_node_end_byte(node) - start);
}

static bool is_usable_name(struct bytes source, TSNode node)
{
    return node_is(node, "identifier") && (source.data[ts_node_start_byte(node)] != '_' ||
                                           ts_node_end_byte(node) > ts_node_start_byte(node) + 1);
}

void go_list_state(struct bytes source, TSNode root, struct buffer *out)
{
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        if (node_is(node, "var_declaration|var_spec_list|var_spec")) {
            go_list_state(source, node, out);
        } else if (node_is(root, "var_spec") && is_usable_name(source, node)) {
            buffer_add_char(out, '&');
            add_node(out, source, node);
            buffer_add_char(out, ',');
        }
    }
    ts_tree_cursor_delete(&cursor);
}

static bool is_test(struct bytes source, TSNode node)
{
    if (node_is(node, "func_literal"))
        return node_is(ts_node_parent(node), "argument_list");
    if (!node_is(node, "function_declaration") || ts_node_is_null(node_field(node, "body")))
        return false;
    const char *name = source.data + ts_node_start_byte(node_field(node, "name"));
    return text_starts_with(name, "Test") || text_starts_with(name, "Fuzz");
}

/* The name of its one parameter, if the node may be a test or a subtest. Otherwise a null node. */
static TSNode test_parameter(struct bytes source, TSNode node)
{
    TSNode none = { 0 };
    if (!is_test(source, node) || !ts_node_is_null(node_field(node, "result")) ||
        ts_node_named_child_count(node_field(node, "parameters")) != 1)
        return none;
    TSNode parameter = ts_node_named_child(node_field(node, "parameters"), 0);
    TSNode name = node_field(parameter, "name"), type = node_field(parameter, "type");
    bool is_of_testing =
        node_is(type, "pointer_type") && strchr("TF", source.data[ts_node_end_byte(type) - 1]);
    return is_of_testing && is_usable_name(source, name) ? name : none;
}

/* `pattern` has one field, such as "$A". */
static void add_filled(struct buffer *out, const char *pattern, const char *value)
{
    const char *field = strchr(pattern, '$');
    buffer_printf(out, "%.*s%s%s", (int)(field - pattern), pattern, value, field + 2);
}

struct hooking {
    struct bytes source;
    const char *import;
    struct buffer out;
    uint32_t done; /* how far the source has been written */
};

static void copy_up_to(struct hooking *hooking, uint32_t end)
{
    buffer_add(&hooking->out, hooking->source.data + hooking->done, end - hooking->done);
    hooking->done = end;
}

static void hook_below(struct hooking *hooking, TSNode node)
{
    TSNode name = test_parameter(hooking->source, node);
    if (node_is(node, "package_clause")) {
        copy_up_to(hooking, ts_node_end_byte(node));
        add_filled(&hooking->out, GO_HEADER, hooking->import);
    } else if (!ts_node_is_null(name)) {
        copy_up_to(hooking, ts_node_start_byte(node_field(node, "body")) + 1);
        buffer_add_text(&hooking->out, "defer killrate_.Share(");
        add_node(&hooking->out, hooking->source, name);
        buffer_add_text(&hooking->out, ")();");
    }
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor))
        hook_below(hooking, ts_tree_cursor_current_node(&cursor));
    ts_tree_cursor_delete(&cursor);
}

static struct bytes hooked(struct arena *arena, struct bytes source, TSNode root,
                           const char *import)
{
    struct hooking hooking = { .source = source, .import = import };
    struct buffer state = { 0 };
    hook_below(&hooking, root);
    copy_up_to(&hooking, (uint32_t)source.size);
    go_list_state(source, root, &state);
    add_filled(&hooking.out, GO_FOOTER, buffer_text(&state));
    buffer_free(&state);
    size_t size = hooking.out.size;
    return (struct bytes){ buffer_finish(&hooking.out, arena), size };
}

bool go_tests_hook(struct arena *arena, const char *import, struct bytes *text)
{
    TSTree *tree = grammar_parse(language_of("a.go", NULL)->grammar(), *text);
    bool parses = !ts_node_has_error(ts_tree_root_node(tree));
    if (parses)
        *text = hooked(arena, *text, ts_tree_root_node(tree), import);
    ts_tree_delete(tree);
    return parses;
}
