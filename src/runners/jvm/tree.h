/* tree.h: runs a build's executions in one tree: a worker's copy, or for a list the user's.
 * A test that several executions run is one test, which fails if it fails in any of them. */
#ifndef KILLRATE_RUNNERS_JVM_TREE_H
#define KILLRATE_RUNNERS_JVM_TREE_H

#include "base/map.h"
#include "runners/jvm/build.h"
#include "runners/relay/relay.h"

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
};

struct jvm_tree {
    const struct jvm_build *build;
    const char *top;
    const char *overlay, *temp; /* NULL for a list */
    size_t memory_mb;
    struct jvm_part *parts; /* one for each execution */
};

/* Makes the parts. `found` has an item for each execution, or is NULL for a list. */
void tree_open(struct arena *arena, struct jvm_tree *tree, struct found_tests *found);
bool tree_run(const struct jvm_tree *tree, struct worker *worker, const struct job *job,
              struct error *err);

#endif
