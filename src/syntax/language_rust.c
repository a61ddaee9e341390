#include <string.h>

#include "syntax/declaration_reader.h"
#include "syntax/rust_macros.h"

const TSLanguage *tree_sitter_rust(void);

/* Test modules within a file are skipped by the query. */
static bool holds_tests(struct bytes content)
{
    return text_starts_with(content.data, "#![cfg(test)]") ||
           strstr(content.data, "\n#![cfg(test)]");
}

const struct language language_rust = {
    .name = "rust",
    .files = "*.rs",
    .grammar = tree_sitter_rust,
    .queries = "rust",
    .blocks = "source_file|block|declaration_list",
    .clauses = "else_clause|match_arm",
    .tests = "tests|tests.rs|test.rs|*_test.rs|*_tests.rs",
    .outside = "examples|benches|/fuzz|/xtask|/target|/build.rs|/*/build.rs|/crates/*/build.rs",
    .holds_tests = holds_tests,
    .unwrap_macros = rust_macros_unwrap,
    .declare = declare_rust,
    .has_unmutated_code = true,
};
