/* cargo_targets.h: the test programs that cargo says it has built, and the names that ids start
 * with. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_TARGETS_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_TARGETS_H

#include <jansson.h>

#include "runners/native/recording.h"

struct cargo_target {
    const char *file;            /* its root file */
    const char *name;            /* that, and its flag too if another target has the same file */
    const char *built;           /* the program as cargo names it */
    const char *link;            /* to that, the same in every build */
    bool is_integration;         /* it is in tests/, or a [[test]] */
    const char *flag, *manifest; /* cargo builds just it, or its like, with that flag */
    const struct recorded_start *start;
};

struct cargo_targets {
    struct cargo_target *items;
    size_t count, capacity;
};

/* Takes any message of cargo's, and ignores one that is not about a test program. */
void cargo_targets_add(const struct build *build, struct cargo_targets *targets,
                       const json_t *message);
/* Such as "lib" or "test", from cargo's description of a target; NULL if that has none. */
const char *cargo_target_kind(const json_t *described);
/* Whether it has a harness of its own, and so is one test. This reads the program. */
bool cargo_target_is_whole(const struct cargo_target *target);
/* Whether the user's arguments say which targets to test. */
bool cargo_targets_are_chosen(const struct build *build);
/* What cargo says of the workspace's own packages, for the caller to free; NULL if it fails. */
json_t *cargo_metadata(struct build *build);
/* The flags that build the programs with those tests; none unless each has such a program. */
struct strings cargo_targets_flags(struct build *build, struct strings tests);

#endif
