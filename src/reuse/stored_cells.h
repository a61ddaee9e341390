/* stored_cells.h: keeps each result on a mutant in the store, and finds those that still stand.
 * Until all clean runs are made, a test's key is that of the whole project. After that it is only
 * what the test depends on, and the results move to that key. */
#ifndef KILLRATE_REUSE_STORED_CELLS_H
#define KILLRATE_REUSE_STORED_CELLS_H

#include "reuse/scope.h"
#include "store/store.h"

struct stored_cells;

/* `identity` is that of the clean runs. With `fresh`, what the store holds is dropped, not used. */
struct stored_cells *stored_cells_new(struct store *store, struct reuse_scope scope,
                                      const uint64_t *row_keys, uint64_t identity, bool fresh);
/* Signs the tests and adds to the rows the cells that they lack. A row that has no other results is
 * marked reused, but not complete. A mutant that did not build is rejected again only if nothing
 * has changed but the bodies of other functions. `exact` says that the clean runs are made, and the
 * matrix describes them. */
bool stored_cells_take(struct stored_cells *cells, bool exact, struct error *err);
/* Call it for each run of a test on a mutant that a cell may come from, before the row is saved.
 * `entered` is as in struct event; NULL if the run was not watched. A search needs no call. */
void stored_cells_note_run(struct stored_cells *cells, uint32_t mutant, uint32_t test,
                           const struct ids *entered);
bool stored_cells_save(struct stored_cells *cells, uint32_t mutant, struct error *err);

#endif
