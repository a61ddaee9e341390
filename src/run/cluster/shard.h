/* shard.h: cuts a corpus into parts that can be measured apart. No I/O. */
#ifndef KILLRATE_RUN_CLUSTER_SHARD_H
#define KILLRATE_RUN_CLUSTER_SHARD_H

#include "base/settings.h"
#include "model/matrix.h"

extern const struct option shard_options[];

/* Sets `shard` and `shards` from --shard. */
bool shard_read(const struct settings *settings, struct run_facts *run, struct error *err);
/* Numbers the mutants, and keeps those of the matrix's shard. Shards differ in size by at most one,
 * and each gets its share of every stretch of code, so that they take about equally long. */
void shard_cut(struct matrix *matrix);

#endif
