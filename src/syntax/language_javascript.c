#include "syntax/ecmascript.h"

const TSLanguage *tree_sitter_javascript(void);

const struct language language_javascript = {
    .name = "javascript",
    .files = "*.js|*.mjs|*.cjs|*.jsx",
    .grammar = tree_sitter_javascript,
    .queries = "ecmascript|javascript",
    ECMASCRIPT_LANGUAGE,
};
