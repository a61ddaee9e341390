/* dialect_ecmascript.h: the dialect of JavaScript and TypeScript. A switched file reaches the
 * switch through the global that adapters/javascript/switch.cjs defines. Where that is missing, as
 * in a child process, the file throws, so that no test passes for lack of its mutant. */
#ifndef KILLRATE_SYNTAX_DIALECT_ECMASCRIPT_H
#define KILLRATE_SYNTAX_DIALECT_ECMASCRIPT_H

#include "syntax/dialect.h"

bool ecmascript_refuses(struct bytes source, TSNode node, enum form form);
bool ecmascript_is_directive(struct bytes source, TSNode statement);
/* The names of the file's own variables and classes, each before a comma. */
void ecmascript_list_state(struct bytes source, TSNode root, struct buffer *out);

#define TYPESCRIPT_HEADER "\n// @ts-nocheck\n"

/* The footer declares functions, since a cycle of imports may call into a file before it has run.
 * An edit may regroup the operators beside it, so each value slot is closed on both sides. */
#define ECMASCRIPT_DIALECT                                                                         \
    .header_after = "hash_bang_line",                                                              \
    .footer = "\n;killrate_at($F); killrate_at.to.watch(function () { return [$S]; });\n"          \
              "function killrate_at(n) {"                                                          \
              " return (killrate_at.to || (killrate_at.to = __killrate($F)))(n); }\n"              \
              "function killrate_below(m) { return killrate_at.to.below(m); }\n",                  \
    .list_state = ecmascript_list_state, .prefix = "killrate_",                                    \
    .choices = { NULL, "($T ? ($A) : ($B))", "{ if ($T) {$A } else {$B } }" },                     \
    .functions = "function_declaration|function_expression|arrow_function|method_definition|"      \
                 "generator_function|generator_function_declaration",                              \
    .values = "parenthesized_expression.|arguments.|array.|pair.value|spread_element.|"            \
              "variable_declarator.value|assignment_expression.right|"                             \
              "augmented_assignment_expression.right|return_statement.|throw_statement.|"          \
              "yield_expression.|arrow_function.body|ternary_expression.condition|"                \
              "ternary_expression.consequence|ternary_expression.alternative|"                     \
              "template_substitution.|subscript_expression.index|computed_property_name.|"         \
              "assignment_pattern.right|object_assignment_pattern.right|required_parameter.value|" \
              "field_definition.value|public_field_definition.value|for_statement.condition|"      \
              "for_statement.increment|for_in_statement.right|switch_case.value|"                  \
              "export_statement.value|expression_statement.|jsx_expression.|jsx_attribute.",       \
    .braced = "jsx_attribute.",                                                                    \
    .statements = "expression_statement|return_statement|throw_statement|break_statement|"         \
                  "continue_statement",                                                            \
    .stays_first = ecmascript_is_directive, .leave = "return;", .counts_expressions = true,        \
    .outside_bodies = true, .exact = true, .refuses = ecmascript_refuses

#endif
