#include <string.h>

#include "syntax/language.h"

const TSLanguage *tree_sitter_java(void);

static bool holds_tests(struct bytes content)
{
    return strstr(content.data, "import org.junit.") && strstr(content.data, "@Test");
}

const struct language language_java = {
    .name = "java",
    .files = "*.java",
    .grammar = tree_sitter_java,
    .queries = "java",
    .blocks = "program|block|constructor_body|class_body|switch_block_statement_group",
    .clauses = "catch_clause|finally_clause|switch_rule",
    /* A package may be called test or target, so these count from a module's folder. */
    .tests = "/test|/tests|/src/test|/*/src/test|/src/it|/*/src/it|"
             "*src/testFixtures|*src/integrationTest|*src/functionalTest",
    .outside = "/target|/*/target/generated-*|/build|/*/build/generated|/examples|/docs|/src/site|"
               "/buildSrc|/build-logic|/src/jmh|/*/src/jmh|"
               "/src/main/resources|/*/src/main/resources|*-info.java",
    .holds_tests = holds_tests,
    .has_unmutated_code = true,
};
