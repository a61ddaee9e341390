/* imported_ids.h: finds the runner's own ids for the names in a report of PIT or Stryker. No I/O.
 */
#ifndef KILLRATE_POLICY_IMPORTED_IDS_H
#define KILLRATE_POLICY_IMPORTED_IDS_H

#include "model/matrix.h"

/* Renames each test of the matrix that stands for just one of `ids`, and no other test does.
 * Returns the others, sorted. */
struct ids imported_ids_translate(struct matrix *matrix, struct strings ids);

#endif
