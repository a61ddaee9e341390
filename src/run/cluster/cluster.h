/* cluster.h: --on. Another program runs `killrate run --shard I/N` for each shard; this side writes
 * the job's script, submits again what gets lost, and merges. */
#ifndef KILLRATE_RUN_CLUSTER_CLUSTER_H
#define KILLRATE_RUN_CLUSTER_CLUSTER_H

#include "run/measure.h"
#include "store/store.h"

struct cluster_request {
    const struct measurement *measurement;
    const struct settings *declared; /* the options that a shard understands */
    struct store *store;             /* open, at the measurement's path */
    const char *base;                /* the commit that --since stands for, or NULL */
    double began_ms, limit_ms;       /* the limit is 0 without --max-time */
};

void cluster_declare(struct arena *arena, struct settings *settings);
bool cluster_is_wanted(const struct settings *settings);
/* `*matrix` holds the corpus, and is replaced by the merged and saved result. */
bool cluster_measure(const struct cluster_request *request, struct matrix **matrix,
                     struct error *err);

#endif
