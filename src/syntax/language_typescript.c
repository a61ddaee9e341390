#include "syntax/ecmascript.h"

const TSLanguage *tree_sitter_typescript(void);

const struct language language_typescript = {
    .name = "typescript",
    .files = "*.ts|*.mts|*.cts",
    .grammar = tree_sitter_typescript,
    .queries = "ecmascript|typescript",
    ECMASCRIPT_LANGUAGE,
};
