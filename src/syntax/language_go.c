#include <string.h>

#include "base/file.h"
#include "syntax/declaration_reader.h"

const TSLanguage *tree_sitter_go(void);

/* These are outside by their own name, and not by their package's. */
#define NEVER_IMPORTED "_*|*.pb.go|zz_generated*"

static bool imports(struct arena *arena, const char *importer, struct bytes source,
                    const char *path)
{
    const char *folder = path_folder(arena, path);
    return text_ends_with(path, ".go") && !path_matches(NEVER_IMPORTED, path) &&
           (text_equal(folder, path_folder(arena, importer)) ||
            strstr(source.data, arena_printf(arena, "/%s\"", folder)));
}

const struct language language_go = {
    .name = "go",
    .files = "*.go",
    .grammar = tree_sitter_go,
    .queries = "go",
    .blocks = "source_file|statement_list",
    .clauses = "expression_case|type_case|default_case|communication_case",
    .tests = "*_test.go|testdata",
    .outside = NEVER_IMPORTED "|/docs|examples|example|/tools|/hack",
    .imports = imports,
    .declare = declare_go,
    .has_unmutated_code = true,
};
