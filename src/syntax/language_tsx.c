#include "syntax/ecmascript.h"

const TSLanguage *tree_sitter_tsx(void);

const struct language language_tsx = {
    .name = "tsx",
    .files = "*.tsx",
    .grammar = tree_sitter_tsx,
    .queries = "ecmascript|typescript",
    ECMASCRIPT_LANGUAGE,
};
