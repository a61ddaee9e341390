/* ecmascript.h: what the rows of JavaScript, TypeScript and TSX share. */
#ifndef KILLRATE_SYNTAX_ECMASCRIPT_H
#define KILLRATE_SYNTAX_ECMASCRIPT_H

#include "syntax/language.h"

/* Whether the content shows a file to hold tests, or to be a compiler's output. */
bool ecmascript_is_not_source(struct bytes content);
/* By a relative path. A build's output is never what a test is about, so it does not count. */
bool ecmascript_imports(struct arena *arena, const char *importer, struct bytes source,
                        const char *path);

#define ECMASCRIPT_LANGUAGE                                                                        \
    .blocks = "program|statement_block|class_body|switch_case|switch_default",                     \
    .clauses = "else_clause|catch_clause|finally_clause",                                          \
    .tests = "test|tests|/spec|/e2e|/cypress|__tests__|__mocks__|__fixtures__|*.test.*|*.spec.*|"  \
             "*[-_]test.*|test-*.*|test.*|*.test-d.ts|*.d.ts|*.d.[cm]ts|setupTests.*|"             \
             "jest.setup.*|vitest.setup.*",                                                        \
    .outside = "dist|/build|/out|/packages/*/build|/coverage|/public|/docs|/doc|examples|"         \
               "/example|/demo|/benchmarks|/benchmark|/bench|/scripts|/tools|bower_components|"    \
               "*.min.js|*.bundle.js|*.config.*|vitest.*|*.conf.js|*.stories.*|*.bench.*|"         \
               "[Gg]runtfile.*|[Gg]ulpfile.*",                                                     \
    .holds_tests = ecmascript_is_not_source, .imports = ecmascript_imports

#endif
