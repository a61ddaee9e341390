/* cargo_build.h: has `cargo test` build a tree's test programs, and notes what it built. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_BUILD_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_BUILD_H

#include "runners/native/cargo_targets.h"
#include "runners/native/doctests.h"

struct cargo_notes {
    const char *messages; /* all that cargo printed */
    struct cargo_targets targets;
    /* For each program or shared library that a test could start or load: the manifest of a binary,
     * which cargo builds along with that package's integration tests, and otherwise "". */
    struct strings products;
    struct recorded_starts starts;
    struct doctests doctests;
    bool has_doctests; /* cargo asked for those of some package */
    bool has_dependencies, compiled_dependencies;
    bool spared_own; /* cargo found some of the project's own code compiled already */
};

/* As in struct toolchain. The build's `notes` are a struct cargo_notes. */
bool cargo_add_switch(struct build *build, struct workspace *workspace, const char **import,
                      struct error *err);
bool cargo_build(struct build *build, struct error *err);
/* After the first build, which merges doctests. If one is red for that, or for any other cause,
 * they are compiled again as `cargo test` would, and so are those of all later builds. */
bool cargo_settle_merging(struct build *build, struct catalog *catalog, struct error *err);

#endif
