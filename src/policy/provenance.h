/* provenance.h: remembers, in a file beside the store, which lists `select` chose and from which
 * mutants, so that no list is later praised on the mutants that it was chosen from. */
#ifndef KILLRATE_POLICY_PROVENANCE_H
#define KILLRATE_POLICY_PROVENANCE_H

#include "analysis/holdout.h"
#include "base/error.h"

/* The held-out shares of the selection, for each split; NAN where there are none. */
struct provenance {
    double caught[SPLIT_COUNT], random[SPLIT_COUNT];
};

bool provenance_record(const char *store, const struct matrix *matrix, struct ids tests,
                       const struct holdout holdouts[SPLIT_COUNT], struct error *err);
/* Whether `select` chose exactly these tests, in any order, from mutants that the matrix has. */
bool provenance_find(const char *store, const struct matrix *matrix, struct ids tests,
                     struct provenance *found);

#endif
