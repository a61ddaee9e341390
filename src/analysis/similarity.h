/* similarity.h: orders the matrix so that like sits beside like, and finds tests that catch the
 * same. */
#ifndef KILLRATE_ANALYSIS_SIMILARITY_H
#define KILLRATE_ANALYSIS_SIMILARITY_H

#include "analysis/catches.h"

struct similarity {
    struct ids tests;          /* those that vote; the ones that catch nothing come last */
    struct ids mutants;        /* the sound ones; those that nothing catches come last */
    LIST_OF(struct ids) twins; /* groups that catch the very same mutants, largest first */
};

struct similarity similarity_find(struct arena *arena, const struct matrix *matrix,
                                  const struct catches *catches);

#endif
