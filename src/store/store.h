/* store.h: the SQLite file where measuring and judging meet. It holds one matrix, and what earlier
 * runs left for later ones (cache.h). An open store is for one thread at a time. */
#ifndef KILLRATE_STORE_STORE_H
#define KILLRATE_STORE_STORE_H

#include "base/error.h"
#include "model/matrix.h"

enum { STORE_FORMAT = 5 };

/* The files beside a store have its name and one of these endings. */
#define STORE_OUTPUTS ".outputs"
#define STORE_LAST_BUILD ".build"
#define STORE_ENDINGS "|-wal|-shm|-journal|" STORE_OUTPUTS "|" STORE_LAST_BUILD

struct store;

/* Opens the store for writing, making it if need be. Only one writer may have it. One of an older
 * format is rewritten in ours, with its matrix whole and without its cache. A file that is damaged,
 * foreign or from a newer version is refused and left as it is. */
bool store_open(const char *path, struct store **store, struct error *err);
/* NULL is fine. */
void store_close(struct store *store);
/* Call it before copying a folder that may hold the store: closing any descriptor of a file drops
 * the process's locks on it. The store stays ours, and connects again when it is next used. */
void store_disconnect(struct store *store);
/* Whether the file is a store, or one that SQLite keeps beside a store. */
bool store_is_at(const char *path);

/* The writes between these two happen together if `ok`, and otherwise not at all. Pairs nest. */
bool store_begin(struct store *store, struct error *err);
bool store_end(struct store *store, bool ok, struct error *err);

/* Replaces the matrix, all or nothing. */
bool store_save(struct store *store, const struct matrix *matrix, struct error *err);
/* Replaces one mutant of the saved matrix, whole. */
bool store_save_mutant(struct store *store, uint32_t place, const struct mutant *mutant,
                       struct error *err);

/* Reads the matrix; a writer may be at work. Fails if nothing was measured yet. */
bool store_load(struct arena *arena, const char *path, struct matrix **matrix, struct error *err);
/* Reads the matrix of an open store, or gives NULL if it has none. */
bool store_read(struct arena *arena, struct store *store, struct matrix **matrix,
                struct error *err);

#endif
