/* dependencies.h: from the files that a test used on clean code to those that it may use on a
 * mutant. A mutant can send a test down a path that imports or opens something else, and no trace
 * of clean code shows that. So a test also needs whatever its code names, and the settings above it
 * all. */
#ifndef KILLRATE_REUSE_DEPENDENCIES_H
#define KILLRATE_REUSE_DEPENDENCIES_H

#include "model/matrix.h"

struct dependencies;

/* Reads the matrix's files below `root` as they are asked about. Those in `unnamed` are needed only
 * by tests that were seen to use them. */
struct dependencies *dependencies_new(struct arena *arena, const struct matrix *matrix,
                                      const char *root, struct bitset unnamed);
/* `used` and all that they need, sorted. */
struct ids dependencies_of(struct arena *arena, struct dependencies *dependencies, struct ids used);

/* What a Rust file's documentation needs. Only its doctests depend on that. */
struct documentation_files {
    struct ids named;    /* in its comments */
    struct ids included; /* as a part of it */
};

struct documentation_files dependencies_of_documentation(struct arena *arena,
                                                         struct dependencies *dependencies,
                                                         uint32_t file);

/* Whether a file of that name configures a runner or a build. */
bool dependencies_is_settings(const char *path);
bool dependencies_is_prose(const char *path);
/* Whether it configures git, an editor or a CI service. The path counts from the project's root. */
bool dependencies_is_tooling(const char *path);

#endif
