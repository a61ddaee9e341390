/* backend.h: a program that runs shards elsewhere. */
#ifndef KILLRATE_RUN_CLUSTER_BACKEND_H
#define KILLRATE_RUN_CLUSTER_BACKEND_H

#include "run/measure.h"

#define BATCH_SCRIPT "job.sh"

/* Shard I keeps its store in shard-I.db and its output in shard-I.log, both in `folder`. */
struct batch {
    struct arena *arena;
    const struct measurement *measurement;
    const char *folder;
    uint32_t shards;
    const char *said; /* the program's last words, if it has some on lost shards */
};

struct backend {
    const char *name;
    const struct option *options;
    /* Gets ready, and adds the script's first lines. They set $shard, $folder (which holds the
     * shard's files), $top (which stands for the project's) and $killrate, and may set $jobs. */
    bool (*prepare)(struct batch *batch, struct buffer *script, struct error *err);
    /* Runs BATCH_SCRIPT for each of `shards`, and waits. One that fails or is lost is no error.
     * After an error or Ctrl-C, no job is left running. */
    bool (*run)(struct batch *batch, struct ids shards, struct error *err);
};

extern const struct backend backend_slurm, backend_parallel;

/* A word for the script, in which the project's top folder is "$top". */
char *batch_word(const struct batch *batch, const char *text);

#endif
