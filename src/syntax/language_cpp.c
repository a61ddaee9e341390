#include "syntax/c_conditionals.h"
#include "syntax/c_family.h"

const TSLanguage *tree_sitter_cpp(void);

const struct language language_cpp = {
    .name = "cpp",
    .files = "*.cc|*.cpp|*.cxx|*.c++|*.h|*.hh|*.hpp|*.hxx|*.ipp|*.inl",
    .grammar = tree_sitter_cpp,
    .queries = "c_family|cpp",
    .blocks = C_FAMILY_BLOCKS "|declaration_list",
    .clauses = "else_clause|catch_clause",
    .tests = C_FAMILY_TESTS,
    .outside = C_FAMILY_OUTSIDE,
    .holds_tests = c_family_holds_tests,
    .unwrap_macros = c_conditionals_unwrap,
    .has_unmutated_code = true,
};
