#include "syntax/c_conditionals.h"
#include "syntax/c_family.h"

const TSLanguage *tree_sitter_c(void);

const struct language language_c = {
    .name = "c",
    .files = "*.c|*.h",
    .grammar = tree_sitter_c,
    .queries = "c_family",
    .blocks = C_FAMILY_BLOCKS,
    .clauses = "else_clause",
    .tests = C_FAMILY_TESTS,
    .outside = C_FAMILY_OUTSIDE,
    .holds_tests = c_family_holds_tests,
    .unwrap_macros = c_conditionals_unwrap,
    .has_unmutated_code = true,
};
