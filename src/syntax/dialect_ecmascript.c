#include "syntax/dialect_ecmascript.h"

#include <string.h>

#define FUNCTION_VALUES "arrow_function|function_expression|generator_function|class"
#define NO_VALUES "comment|spread_element|type_annotation|property_identifier|empty_statement"
/* Where a function without a name takes one. */
#define NAMING_SLOTS                                                                               \
    "variable_declarator.value|assignment_expression.right|pair.value|assignment_pattern.right|"   \
    "object_assignment_pattern.right|required_parameter.value|field_definition.value|"             \
    "public_field_definition.value|export_statement.value"
/* Where what stands in brackets is more than its value. */
#define REFERENCE_SLOTS                                                                            \
    "call_expression.function|assignment_expression.left|augmented_assignment_expression.left|"    \
    "update_expression.argument|unary_expression.argument|non_null_expression."
#define REFERENCES                                                                                 \
    "identifier|member_expression|subscript_expression|as_expression|satisfies_expression|"        \
    "non_null_expression|type_assertion|parenthesized_expression"

static bool starts_with(struct bytes source, TSNode node, const char *text)
{
    return text_starts_with(source.data + ts_node_start_byte(node), text);
}

/* A bundler reads the arguments of `import.meta.glob` and its like from the text. */
static bool is_read_by_bundler(struct bytes source, TSNode node)
{
    for (; !ts_node_is_null(node) && !node_is(node, "statement_block"); node = ts_node_parent(node))
        if (node_is(node, "arguments") && starts_with(source, ts_node_parent(node), "import.meta."))
            return true;
    return false;
}

/* An attribute's text has other escapes than a string of JavaScript. */
static bool is_plain_string(struct bytes source, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    return node_is(node, "string") &&
           strcspn(source.data + start, "\\&\r\n") >= ts_node_end_byte(node) - start;
}

/* A bracket there would continue the line before. */
static bool starts_statement(TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    for (; !ts_node_is_null(node) && ts_node_start_byte(node) == start; node = ts_node_parent(node))
        if (node_is(node, "expression_statement"))
            return true;
    return false;
}

bool ecmascript_refuses(struct bytes source, TSNode node, enum form form)
{
    TSNode parent = ts_node_parent(node);
    bool heads_loop = node_fills(form == FORM_VALUE ? parent : node,
                                 "for_statement.initializer|for_statement.condition");
    if (form != FORM_VALUE)
        return heads_loop || starts_with(source, node, "super(");
    if (node_is(parent, "expression_statement"))
        return !heads_loop;
    return starts_statement(node) || node_is(node, NO_VALUES "|expression_statement") ||
           (node_is(node, FUNCTION_VALUES) && node_fills(node, NAMING_SLOTS)) ||
           (node_is(parent, "parenthesized_expression") && node_is(node, REFERENCES) &&
            node_fills(parent, REFERENCE_SLOTS)) ||
           (node_is(parent, "jsx_attribute") && !is_plain_string(source, node)) ||
           is_read_by_bundler(source, node);
}

bool ecmascript_is_directive(struct bytes source, TSNode statement)
{
    (void)source;
    return node_is(statement, "expression_statement") &&
           node_is(ts_node_named_child(statement, 0), "string");
}

static void add_name(struct bytes source, TSNode declaration, struct buffer *out)
{
    TSNode name = node_field(declaration, "name"), value = node_field(declaration, "value");
    if (!node_is(name, "identifier|type_identifier") ||
        (!ts_node_is_null(value) && starts_with(source, value, "require(")))
        return;
    buffer_add(out, source.data + ts_node_start_byte(name),
               ts_node_end_byte(name) - ts_node_start_byte(name));
    buffer_add_char(out, ',');
}

void ecmascript_list_state(struct bytes source, TSNode root, struct buffer *out)
{
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        if (node_is(node, "variable_declarator|class_declaration|abstract_class_declaration"))
            add_name(source, node, out);
        else if (node_is(node, "export_statement|lexical_declaration|variable_declaration"))
            ecmascript_list_state(source, node, out);
    }
    ts_tree_cursor_delete(&cursor);
}
