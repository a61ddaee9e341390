#include "syntax/language.h"

const TSLanguage *tree_sitter_go(void);

const struct language language_go = {
    .name = "go",
    .files = "*.go",
    .grammar = tree_sitter_go,
    .queries = "go",
    .blocks = "source_file|statement_list",
    .clauses = "expression_case|type_case|default_case|communication_case",
    .tests = "*_test.go|testdata",
    .outside = "_*|/docs|examples|example|/tools|/hack|*.pb.go|zz_generated*",
};
