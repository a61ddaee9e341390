/* dialect_java.h: the dialect of Java. A switched file calls adapters/java's Switch.
 * A choice between two values has a type of its own, which may pick another overload or unbox a
 * null. So a copy is a condition or a statement where it can be. */
#ifndef KILLRATE_SYNTAX_DIALECT_JAVA_H
#define KILLRATE_SYNTAX_DIALECT_JAVA_H

#include "syntax/dialect.h"

#define JAVA_FUNCTIONS                                                                             \
    "method_declaration|constructor_declaration|compact_constructor_declaration|lambda_expression"

bool java_refuses(struct bytes source, TSNode node, enum form form);
bool java_calls_constructor(struct bytes source, TSNode statement);

/* The empty footer gives each file a counter, by which it is known to be switched. */
#define JAVA_DIALECT                                                                               \
    .header = "", .footer = "", .prefix = "killrate.Switch.",                                      \
    .choices = { "($T ? ($A) : ($B))", "($T ? ($A) : ($B))", "{ if ($T) {$A } else {$B } }" },     \
    .functions = JAVA_FUNCTIONS,                                                                   \
    .conditions = "if_statement.condition|while_statement.condition|do_statement.condition|"       \
                  "for_statement.condition|ternary_expression.condition",                          \
    .values = "variable_declarator.value|array_initializer.|argument_list.|resource.value|"        \
              "enhanced_for_statement.value|for_statement.update|switch_expression.condition|"     \
              "lambda_expression.body",                                                            \
    .braced = "for_statement.update", .braces = { "killrate.Switch.ignore(", ")" },                \
    .statements = "expression_statement|return_statement|throw_statement|break_statement|"         \
                  "continue_statement|yield_statement|assert_statement|if_statement|"              \
                  "for_statement|enhanced_for_statement|while_statement|do_statement|"             \
                  "labeled_statement|switch_expression|synchronized_statement|"                    \
                  "try_with_resources_statement",                                                  \
    .holders = "block|constructor_body|switch_block_statement_group|switch_rule|if_statement|"     \
               "for_statement|enhanced_for_statement|while_statement|do_statement",                \
    .blocks = "block|constructor_body", .stays_first = java_calls_constructor, .leave = "return;", \
    .outside_bodies = true, .exact = true, .refuses = java_refuses

#endif
