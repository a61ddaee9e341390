/* similarity.h: orders the matrix so that like sits beside like, and finds tests that catch the
 * same. */
#ifndef KILLRATE_ANALYSIS_SIMILARITY_H
#define KILLRATE_ANALYSIS_SIMILARITY_H

#include "analysis/ranking.h"

/* A mutant that keeps a test file from loading is caught by all tests of that file, alike or not,
 * so it plays no part here. */
struct similarity {
    struct ids tests;   /* those that vote; the ones that catch nothing come last */
    struct ids mutants; /* the sound ones; those that nothing catches come last */
    size_t load_errors; /* the mutants that are left out for that reason */
    /* Groups of tests with a kill that are known to catch the very same mutants, largest first.
     * Each is a stretch of `tests`. */
    LIST_OF(struct ids) twins;
};

struct similarity similarity_find(struct arena *arena, const struct ranking *ranking);

#endif
