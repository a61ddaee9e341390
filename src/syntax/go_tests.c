#include "syntax/go_tests.h"

#include <string.h>

static void add_node(struct buffer *out, struct bytes source, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    buffer_add(out, source.data + start, ts_node_end_byte(node) - start);
}

static bool is_usable_name(struct bytes source, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    return node_is(node, "identifier") &&
           (source.data[start] != '_' || ts_node_end_byte(node) > start + 1);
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

/* The name of its one parameter, if the node is a test function. Otherwise a null node. */
static TSNode test_parameter(struct bytes source, TSNode node)
{
    TSNode none = { 0 };
    if (!node_is(node, "function_declaration") || ts_node_is_null(node_field(node, "body")) ||
        !ts_node_is_null(node_field(node, "result")) ||
        !text_starts_with(source.data + ts_node_start_byte(node_field(node, "name")), "Test"))
        return none;
    TSNode parameters = node_field(node, "parameters");
    if (ts_node_named_child_count(parameters) != 1)
        return none;
    TSNode name = node_field(ts_node_named_child(parameters, 0), "name");
    return !ts_node_is_null(name) && is_usable_name(source, name) ? name : none;
}

/* `pattern` has one field, such as "$A". */
static void add_filled(struct buffer *out, const char *pattern, const char *value)
{
    const char *field = strchr(pattern, '$');
    buffer_printf(out, "%.*s%s%s", (int)(field - pattern), pattern, value, field + 2);
}

static void write_hooked(struct bytes source, TSNode root, const char *import, struct buffer *out)
{
    struct buffer state = { 0 };
    uint32_t done = 0;
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode node = ts_tree_cursor_current_node(&cursor), name = test_parameter(source, node);
        bool is_head = node_is(node, "package_clause");
        if (!is_head && ts_node_is_null(name))
            continue;
        uint32_t at =
            is_head ? ts_node_end_byte(node) : ts_node_start_byte(node_field(node, "body")) + 1;
        buffer_add(out, source.data + done, at - done);
        done = at;
        if (is_head) {
            add_filled(out, GO_HEADER, import);
            continue;
        }
        buffer_add_text(out, "if killrate_.Skips(");
        add_node(out, source, name);
        buffer_add_text(out, ") { return };");
    }
    ts_tree_cursor_delete(&cursor);
    buffer_add(out, source.data + done, source.size - done);
    go_list_state(source, root, &state);
    add_filled(out, GO_FOOTER, buffer_text(&state));
    buffer_free(&state);
}

bool go_tests_hook(struct arena *arena, const char *import, struct bytes *text)
{
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, language_of("a.go", NULL)->grammar());
    TSTree *tree = ts_parser_parse_string(parser, NULL, text->data, (uint32_t)text->size);
    bool parses = !ts_node_has_error(ts_tree_root_node(tree));
    if (parses) {
        struct buffer out = { 0 };
        write_hooked(*text, ts_tree_root_node(tree), import, &out);
        text->size = out.size;
        text->data = buffer_finish(&out, arena);
    }
    ts_tree_delete(tree);
    ts_parser_delete(parser);
    return parses;
}
