#include "syntax/dialect.h"

#include <stdio.h>
#include <string.h>

#include "syntax/c_conditionals.h"
#include "syntax/dialect_ecmascript.h"
#include "syntax/dialect_java.h"
#include "syntax/go_tests.h"

TSNode node_field(TSNode node, const char *field)
{
    return ts_node_is_null(node)
               ? node
               : ts_node_child_by_field_name(node, field, (uint32_t)strlen(field));
}

bool node_fills(TSNode node, const char *slots)
{
    TSNode parent = ts_node_parent(node);
    if (!slots || ts_node_is_null(parent))
        return false;
    TSTreeCursor cursor = ts_tree_cursor_new(parent);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor);
         more && !ts_node_eq(ts_tree_cursor_current_node(&cursor), node);)
        more = ts_tree_cursor_goto_next_sibling(&cursor);
    const char *field = ts_tree_cursor_current_field_name(&cursor);
    ts_tree_cursor_delete(&cursor);
    char slot[128];
    snprintf(slot, sizeof slot, "%s.%s", ts_node_type(parent), field ? field : "");
    return text_in_list(slots, '|', slot);
}

static struct bytes between(struct bytes source, uint32_t start, uint32_t end)
{
    return (struct bytes){ source.data + start, end - start };
}

/* What stands in `parent` before `node`. */
static struct bytes lead_of(struct bytes source, TSNode parent, TSNode node)
{
    return between(source, ts_node_start_byte(parent), ts_node_start_byte(node));
}

static bool says(struct bytes text, const char *word)
{
    return memmem(text.data, text.size, word, strlen(word)) != NULL;
}

bool node_holds(TSNode node, const char *types, const char *fences)
{
    if (node_is(node, types) || node_is(node, fences))
        return node_is(node, types);
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    bool found = false;
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more && !found;
         more = ts_tree_cursor_goto_next_sibling(&cursor))
        found = node_holds(ts_tree_cursor_current_node(&cursor), types, fences);
    ts_tree_cursor_delete(&cursor);
    return found;
}

static bool c_refuses_function(struct bytes source, TSNode function)
{
    /* `class EXPORTED Name { ... }` parses as a function without parameters. */
    struct bytes head = lead_of(source, function, node_field(function, "body"));
    return !says(head, "(") || says(head, "constexpr") || says(head, "consteval") ||
           says(head, "CONSTEXPR");
}

static bool c_refuses(struct bytes source, TSNode node, enum form form)
{
    TSNode parent = ts_node_parent(node);
    const char *text = source.data + ts_node_start_byte(node);
    if (node_is(node, "function_definition"))
        return c_refuses_function(source, node);
    if (c_conditionals_are_cut(between(source, ts_node_start_byte(node), ts_node_end_byte(node))))
        return true;
    if (form == FORM_CONDITION)
        return node_holds(node, "declaration|init_statement", "lambda_expression") ||
               says(lead_of(source, parent, node), "constexpr");
    if (form == FORM_VALUE)
        return node_is(node, "initializer_list|string_literal|concatenated_string") ||
               says(lead_of(source, ts_node_parent(parent), node), "static");
    /* A macro may declare something, and a compound literal lives until its block ends. */
    size_t capitals = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    if (node_is(node, "expression_statement") &&
        ((capitals > 1 && text[capitals] == '(') || node_is(parent, "init_statement") ||
         node_holds(node, "compound_literal_expression", NULL)))
        return true;
    return node_holds(node, "labeled_statement", NULL) ||
           node_holds(node, "case_statement", "switch_statement");
}

static bool declares(struct bytes source, TSNode node, struct bytes name)
{
    if (node_fills(node, "function_declaration.name"))
        return false;
    if (node_is(node, "identifier"))
        return ts_node_end_byte(node) - ts_node_start_byte(node) == name.size &&
               memcmp(source.data + ts_node_start_byte(node), name.data, name.size) == 0;
    for (uint32_t i = 0; !node_is(node, "block") && i < ts_node_named_child_count(node); i++)
        if (declares(source, ts_node_named_child(node, i), name))
            return true;
    return false;
}

/* At the top of a body, `n, err := f()` assigns to a parameter or result called `err`. In a nested
 * block it would declare another. */
static bool go_redeclares(struct bytes source, TSNode statements)
{
    TSNode function = ts_node_parent(ts_node_parent(statements));
    if (!node_is(function, "function_declaration|method_declaration|func_literal"))
        return false;
    for (uint32_t i = 0; i < ts_node_named_child_count(statements); i++) {
        TSNode statement = ts_node_named_child(statements, i);
        if (!node_is(statement, "short_var_declaration"))
            continue;
        TSNode names = node_field(statement, "left");
        for (uint32_t k = 0; k < ts_node_named_child_count(names); k++) {
            TSNode name = ts_node_named_child(names, k);
            struct bytes text = between(source, ts_node_start_byte(name), ts_node_end_byte(name));
            if ((text.size > 1 || *text.data != '_') && declares(source, function, text))
                return true;
        }
    }
    return false;
}

static bool go_is_boolean(TSNode value)
{
    return node_is(value, "true|false") ||
           node_is(node_field(value, "operator"), "!|==|!=|<|<=|>|>=|&&") ||
           (node_is(value, "binary_expression") &&
            text_equal(ts_node_type(node_field(value, "operator")), "||"));
}

/* A choice between values has to name their type. That is known for some in a short declaration,
 * where a copy of the statement would need one of the whole block. */
static bool go_refuses_value(TSNode value)
{
    TSNode number = node_is(value, "unary_expression") ? node_field(value, "operand") : value;
    return !node_fills(ts_node_parent(value), "short_var_declaration.right") ||
           !(go_is_boolean(value) || node_is(number, "int_literal"));
}

static bool go_refuses(struct bytes source, TSNode node, enum form form)
{
    if (form != FORM_STATEMENTS && node_is(ts_node_parent(node), "expression_list"))
        return go_refuses_value(node);
    if (node_is(node, "function_declaration|method_declaration|func_literal"))
        return false;
    if (form == FORM_CONDITION)
        return node_is(node, "for_clause|range_clause|block");
    return node_holds(node, "labeled_statement", "func_literal") ||
           node_holds(node, "fallthrough_statement", "expression_switch_statement") ||
           (node_is(node, "statement_list") && go_redeclares(source, node));
}

static bool rust_is_inner_attribute(struct bytes source, TSNode statement)
{
    (void)source;
    return node_is(statement, "inner_attribute_item");
}

#define RUST_OPERANDS "arguments.|field_initializer.value|array_expression.|tuple_expression."

/* A choice drops the temporaries in it, and no reference to one is 'static. */
static bool rust_refuses_operand(struct bytes source, TSNode node)
{
    bool is_field = node_is(ts_node_parent(node), "field_initializer");
    TSNode start = node, around = node;
    while (is_field && node_is(start, "field_expression"))
        start = node_field(start, "value");
    while (!ts_node_is_null(around) && !node_is(around, "block|reference_expression"))
        around = ts_node_parent(around);
    bool is_plain =
        node_is(node, "integer_literal|float_literal|boolean_literal|char_literal") ||
        (node_is(node, "string_literal") && source.data[ts_node_start_byte(node)] == '"') ||
        (is_field && node_is(start, "identifier|self"));
    return !is_plain || !node_is(around, "block");
}

static bool rust_refuses(struct bytes source, TSNode node, enum form form)
{
    TSNode parent = ts_node_parent(node);
    if (node_is(node, "function_item"))
        return false;
    if (form == FORM_CONDITION)
        return node_is(node, "let_condition|let_chain");
    if (form == FORM_VALUE && node_fills(node, RUST_OPERANDS))
        return rust_refuses_operand(source, node);
    if (form == FORM_VALUE) /* `ref` would bind to a copy */
        return node_is(parent, "let_declaration") && says(lead_of(source, parent, node), "ref ");
    /* Each copy of a closure has a type of its own. */
    if (node_is(parent, "function_item"))
        return says(lead_of(source, parent, node), "-> impl");
    const char *type = ts_node_type(node);
    return text_ends_with(type, "_item") || text_ends_with(type, "_declaration") ||
           text_equal(type, "macro_definition");
}

#define C_FAMILY                                                                                   \
    .header = "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"                                       \
              "int killrate_at(unsigned);\nint killrate_below(unsigned);\n"                        \
              "#ifdef __cplusplus\n}\n#endif\n",                                                   \
    .prefix = "killrate_",                                                                         \
    .choices = { "($T ? (($A) ? 1 : 0) : (($B) ? 1 : 0))", "($T ? ($A) : ($B))",                   \
                 "{ if ($T) {$A } else {$B } }" },                                                 \
    .functions = "function_definition",                                                            \
    .conditions = "if_statement.condition|while_statement.condition|do_statement.condition|"       \
                  "for_statement.condition",                                                       \
    .statements = "expression_statement|return_statement|if_statement|switch_statement|"           \
                  "for_statement|while_statement|do_statement|break_statement|"                    \
                  "continue_statement|for_range_loop|throw_statement|try_statement",               \
    .blocks = "compound_statement", .exact = true, .refuses = c_refuses

static const struct dialect dialects[] = {
    { .language = "c", .values = "init_declarator.value", C_FAMILY },
    { .language = "cpp", C_FAMILY },
    { .language = "go",
      .header = GO_HEADER,
      .header_after = "package_clause",
      .footer = GO_FOOTER,
      .list_state = go_list_state,
      .prefix = "killrate_.Switch_",
      .choices = { "($T && ($A) || !$U && ($B))",
                   "func() int { if $T { return ($A) }; return ($B) }()",
                   "if $T {$A } else {$B };" },
      .functions = "function_declaration|method_declaration|func_literal",
      .loops = "for_statement",
      .conditions = "if_statement.condition|for_clause.condition|for_statement.",
      .values = "expression_list.",
      .is_boolean = go_is_boolean,
      .statements = "expression_statement|assignment_statement|inc_statement|dec_statement|"
                    "return_statement|if_statement|for_statement|expression_switch_statement|"
                    "type_switch_statement|select_statement|go_statement|defer_statement|"
                    "send_statement|break_statement|continue_statement",
      .holders = "statement_list",
      .blocks = "statement_list",
      .exact = true,
      .refuses = go_refuses },
    { .language = "rust",
      .header = "",
      .prefix = "killrate_switch::",
      .choices = { "(if $T {$A } else {$B })", "(if $T {$A } else {$B })",
                   "if $T {$A } else {$B }" },
      .functions = "function_item",
      .loops = "loop_expression|while_expression",
      .constants = "const_item|static_item|const_block",
      .conditions = "if_expression.condition|while_expression.condition",
      .values = "let_declaration.value|match_arm.value|closure_expression.body|" RUST_OPERANDS,
      .holders = "block",
      .blocks = "block",
      .stays_first = rust_is_inner_attribute,
      .braces_copies = true,
      .refuses = rust_refuses },
    { .language = "java", JAVA_DIALECT },
    { .language = "javascript", .header = "", ECMASCRIPT_DIALECT },
    { .language = "typescript", .header = TYPESCRIPT_HEADER, ECMASCRIPT_DIALECT },
    { .language = "tsx", .header = TYPESCRIPT_HEADER, ECMASCRIPT_DIALECT },
};

const struct dialect *dialect_of(const struct language *language)
{
    for (size_t i = 0; language && i < COUNT_OF(dialects); i++)
        if (text_equal(dialects[i].language, language->name))
            return &dialects[i];
    return NULL;
}
