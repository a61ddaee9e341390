/* store.h: the SQLite file where measuring and judging meet. It holds one matrix. */
#ifndef KILLRATE_STORE_STORE_H
#define KILLRATE_STORE_STORE_H

#include "analysis/matrix.h"
#include "base/error.h"

enum { STORE_FORMAT = 1 };

struct store;

/* Opens the store for writing, making it if need be. Only one writer may have it. A file that is
 * damaged, foreign or from a newer version is refused and left as it is. */
bool store_open(const char *path, struct store **store, struct error *err);
/* NULL is fine. */
void store_close(struct store *store);
/* Replaces what the store holds, all or nothing. */
bool store_save(struct store *store, const struct matrix *matrix, struct error *err);
/* Commits one mutant of the saved matrix, whole. One thread at a time. */
bool store_save_mutant(struct store *store, const struct matrix *matrix, uint32_t mutant,
                       struct error *err);

/* Reads the matrix; a writer may be at work. Fails if nothing was measured yet. */
bool store_load(struct arena *arena, const char *path, struct matrix **matrix, struct error *err);

#endif
