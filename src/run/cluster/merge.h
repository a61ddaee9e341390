/* merge.h: puts the shards of one run together. */
#ifndef KILLRATE_RUN_CLUSTER_MERGE_H
#define KILLRATE_RUN_CLUSTER_MERGE_H

#include "base/progress.h"
#include "store/store.h"

#define MERGE_HINT "name the stores that 'killrate run --shard I/N --store FILE' wrote"

struct shard {
    const char *path;
    struct matrix *matrix;
};

/* Orders the shards. Fails unless they are all the shards of one run, each once: of the same code,
 * mutants, options and tests. No I/O. */
bool merge_check(struct arena *arena, struct shard *shards, size_t count, struct error *err);
/* Makes the whole matrix out of checked shards, which it uses up. Stability and cost are the first
 * shard's; a clean failure in another counts only if it ran on the same kind of machine. No I/O. */
struct matrix *merge_matrices(const struct shard *shards, size_t count);

/* Loads, checks and merges the stores at `paths`, and says where their machines differ. */
bool merge_load(struct arena *arena, struct strings paths, struct progress *progress,
                struct matrix **matrix, struct error *err);
/* Saves the merged matrix in the store at `own_path`, with the rows that the shards remember. */
bool merge_save(struct store *store, const char *own_path, const struct matrix *matrix,
                struct strings paths, struct error *err);

#endif
