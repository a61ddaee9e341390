/* doctests.h: Rust's doctests as one command each. rustdoc names each by its line, which the
 * switch and mutants move, so a program is known by its item and its place among that item's. */
#ifndef KILLRATE_RUNNERS_NATIVE_DOCTESTS_H
#define KILLRATE_RUNNERS_NATIVE_DOCTESTS_H

#include "runners/native/toolchain.h"

#define DOCTESTS_FLAG "--doc"

struct doctest {
    const char *name; /* "src/lib.rs - f (line 1)" */
    const char *file; /* from the workspace's root */
    const char *item; /* "f"; empty for a file's own documentation */
    uint32_t line;    /* rustdoc's, which may be off for a block comment or an included file */
    bool runs, is_merged;
    bool failed;         /* with `true` in its place: it does not compile, or it should panic */
    const char *program; /* the same path in every build folder */
    const char *package; /* its folder */
};

struct doctests {
    struct doctest *items;
    size_t count, capacity;
};

/* The name that starts the text, or NULL. */
const char *doctest_name(struct arena *arena, const char *text);
/* `launch` is a `cargo test --doc`. Compiles the doctests without running them. With `may_merge`,
 * they share a program whatever their edition. */
bool doctests_build(struct build *build, struct launch launch, bool may_merge,
                    struct doctests *doctests, struct error *err);
/* Runs those that share a program. Before the edition of 2024, one may rely on having its own. */
bool doctests_try_merged(const struct build *build, struct doctests doctests, bool *pass,
                         struct error *err);
/* Adds it unless it is only compiled, or ignored. `has_products` says that the project builds
 * a program or a shared library. */
void doctest_add(const struct build *build, struct catalog *catalog, struct doctest doctest,
                 bool has_products);

#endif
