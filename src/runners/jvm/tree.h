/* tree.h: runs a build's executions for one worker, or for a list in the user's own tree.
 * A test that several executions run is one test, which fails if it fails in any of them. */
#ifndef KILLRATE_RUNNERS_JVM_TREE_H
#define KILLRATE_RUNNERS_JVM_TREE_H

#include "base/map.h"
#include "runners/jvm/overlay.h"
#include "runners/relay/warm.h"

/* The tests of one execution. JOB_DISCOVER fills it, and after that all workers read it. */
struct found_tests {
    struct map places; /* from an id to its file */
    struct strings files;
};

/* One execution in one tree. */
struct jvm_part {
    const struct jvm_tree *tree;
    const struct execution *execution;
    struct found_tests *found;
    struct relay relay; /* has one part */
    struct warm *warm;  /* NULL without a switched build */
    uint64_t last_use;  /* 0 while it has no warm JVM */
};

struct jvm_tree {
    const struct jvm_build *build;
    struct overlay *overlay;         /* the worker's; NULL for a list */
    struct workspace *switched_copy; /* NULL without a switched build */
    const struct visit_index *index;
    uint64_t uses;
    struct jvm_part *parts; /* one for each execution */
};

/* Makes the parts. `found` has an item for each execution, or is NULL for a list. */
void tree_open(struct arena *arena, struct jvm_tree *tree, struct found_tests *found);
bool tree_run(struct jvm_tree *tree, const struct job *job, struct error *err);
/* Ends its warm JVMs. */
void tree_reset(struct jvm_tree *tree);

#endif
