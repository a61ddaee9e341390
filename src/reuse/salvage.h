/* salvage.h: fills rows with the cells that the store remembers and that still stand. */
#ifndef KILLRATE_REUSE_SALVAGE_H
#define KILLRATE_REUSE_SALVAGE_H

#include "store/store.h"

struct salvage;

/* `roster` is the key of the matrix's tests, which must be signed. */
struct salvage *salvage_new(struct arena *arena, struct store *store, struct matrix *matrix,
                            uint64_t roster);
/* If a row with the same `inputs` is remembered, takes its cells for the tests whose `inputs` are
 * the same, and marks the row reused but not complete. A mutant that did not build is rejected
 * again only if nothing at all has changed. */
bool salvage_row(struct salvage *salvage, struct mutant *mutant, struct error *err);

#endif
