#include "syntax/dialect_java.h"

#include <string.h>

#define LITERALS                                                                                   \
    "string_literal|character_literal|true|false|decimal_integer_literal|hex_integer_literal|"     \
    "decimal_floating_point_literal"
/* No constant expression has one of these. */
#define COMPUTED                                                                                   \
    "method_invocation|object_creation_expression|array_creation_expression|array_access|"         \
    "array_initializer"

/* Many copies of more would take a method past its limit of 64 KB. */
enum { MOST_BYTES = 6000 };

static bool is_one_of(struct bytes source, TSNode node, const char *words)
{
    char word[24] = "";
    size_t size = ts_node_is_null(node) ? 0 : ts_node_end_byte(node) - ts_node_start_byte(node);
    if (size && size < sizeof word)
        memcpy(word, source.data + ts_node_start_byte(node), size);
    return *word && text_in_list(words, '|', word);
}

static bool is_final(TSNode declaration)
{
    TSNode modifiers = ts_node_child(declaration, 0);
    return node_is(declaration, "constant_declaration") ||
           (node_is(modifiers, "modifiers") && node_holds(modifiers, "final", NULL));
}

/* javac copies such a field's value to its uses, and gives it before any initialiser runs. */
static bool is_in_constant(struct bytes source, TSNode node)
{
    while (!ts_node_is_null(node) && !node_is(node, "variable_declarator|block|class_body"))
        node = ts_node_parent(node);
    if (!node_is(node, "variable_declarator"))
        return false;
    TSNode declaration = ts_node_parent(node), type = node_field(declaration, "type");
    return node_is(declaration, "field_declaration|constant_declaration") &&
           is_final(declaration) && !node_holds(node, COMPUTED, NULL) &&
           (node_is(type, "integral_type|floating_point_type|boolean_type") ||
            is_one_of(source, type, "String|java.lang.String"));
}

/* A pattern's variable is in scope only while the condition keeps its shape. */
static bool binds_pattern(TSNode node)
{
    if (ts_node_is_null(node))
        return false;
    bool binds = node_is(node, "record_pattern") || (node_is(node, "instanceof_expression") &&
                                                     !ts_node_is_null(node_field(node, "name")));
    for (uint32_t i = 0; !binds && i < ts_node_named_child_count(node); i++)
        binds = binds_pattern(ts_node_named_child(node, i));
    return binds;
}

/* A byte takes an int only if that is a constant, which no choice is. */
static bool may_be_narrowed(struct bytes source, TSNode node)
{
    if (node_is(node, COMPUTED "|cast_expression"))
        return false;
    TSNode owner = ts_node_parent(node);
    while (node_is(owner, "array_initializer|variable_declarator"))
        owner = ts_node_parent(owner);
    TSNode type = node_field(owner, "type");
    type = node_is(type, "array_type") ? node_field(type, "element") : type;
    return is_one_of(source, type, "byte|short|Byte|Short") ||
           (is_one_of(source, type, "char|Character") && !node_is(node, "character_literal"));
}

static bool refuses_value(struct bytes source, TSNode node)
{
    TSNode parent = ts_node_parent(node);
    if (node_is(node, "array_initializer|line_comment|block_comment"))
        return true;
    /* Any other body may be that of a lambda without a value. */
    if (node_is(parent, "lambda_expression"))
        return !node_is(node, "binary_expression|unary_expression");
    if (node_is(parent, "for_statement"))
        return !node_is(node, "update_expression|assignment_expression");
    if (node_is(parent, "argument_list"))
        return !node_is(node, LITERALS) &&
               !node_is(ts_node_parent(parent), "explicit_constructor_invocation|enum_constant");
    return may_be_narrowed(source, node);
}

bool java_refuses(struct bytes source, TSNode node, enum form form)
{
    if (form == FORM_STATEMENTS && node_is(node, JAVA_FUNCTIONS))
        return false;
    if (ts_node_end_byte(node) - ts_node_start_byte(node) > MOST_BYTES)
        return true;
    if (form != FORM_STATEMENTS)
        return is_in_constant(source, node) ||
               (form == FORM_VALUE ? refuses_value(source, node) : binds_pattern(node));
    /* After an arrow it may be the value of the switch. */
    return (node_is(node, "expression_statement") &&
            node_is(ts_node_parent(node), "switch_rule")) ||
           (node_is(node, "constructor_body") &&
            node_holds(node, "explicit_constructor_invocation", "class_body")) ||
           binds_pattern(node_field(node, "condition"));
}

bool java_calls_constructor(struct bytes source, TSNode statement)
{
    (void)source;
    return node_is(statement, "explicit_constructor_invocation");
}
