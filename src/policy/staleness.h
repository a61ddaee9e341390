/* staleness.h: whether a stored matrix still describes the project's files. */
#ifndef KILLRATE_POLICY_STALENESS_H
#define KILLRATE_POLICY_STALENESS_H

#include "base/project.h"
#include "model/matrix.h"
#include "policy/batch.h"

/* Code in any language, whether killrate can parse it or not. Patterns, as for path_matches. */
#define SOURCE_FILES                                                                               \
    "*.py|*.pyx|*.c|*.h|*.cc|*.cpp|*.cxx|*.hh|*.hpp|*.go|*.rs|*.java|*.kt|*.scala|*.js|*.jsx|"     \
    "*.mjs|*.cjs|*.ts|*.tsx|*.mts|*.cts|*.rb|*.php|*.cs|*.swift|*.lua|*.pl|*.pm|*.t|*.sh|*.bats"
/* Files that can change what any test does, without a test being seen to use them. */
#define SETUP_FILES                                                                                \
    "pyproject.toml|pytest.ini|pytest.toml|setup.py|setup.cfg|tox.ini|requirements*.txt|*.lock|"   \
    "go.mod|go.sum|Cargo.toml|package.json|package-lock.json|pnpm-lock.yaml|tsconfig*.json|"       \
    "jest.config.*|vitest.config.*|pom.xml|build.gradle*|settings.gradle*|gradle.properties|"      \
    "Makefile|CMakeLists.txt|*.cmake"
/* What `apply` and `freeze` write. */
#define POLICY_FILES "/" PROJECT_POLICY "|/bench/freezes|/bench/attic"

/* The files that the results rest on and that have changed or gone. New files do not count, since
 * new tests run by default. `store` is the matrix's. */
struct strings staleness_changed_files(struct arena *arena, const struct project *project,
                                       const struct matrix *matrix, const char *store);
/* Fails if the matrix is one shard of several, or any of those files changed. */
bool staleness_check(struct arena *arena, const struct project *project,
                     const struct matrix *matrix, const char *store, struct error *err);
/* Notes beside the store that giving the file at `path` this content keeps the matrix true. */
bool staleness_excuse(struct batch *batch, const struct matrix *matrix, const char *store,
                      const char *path, struct bytes content, struct error *err);

#endif
