#include "run/cluster/shard.h"

#include <stdlib.h>

#include "base/rng.h"

enum { MOST_SHARDS = 100000 };

const struct option shard_options[] = {
    { .name = "shard",
      .kind = OPTION_TEXT,
      .value = "I/N",
      .help = "measure part I of N, for 'killrate merge'" },
    { 0 },
};

bool shard_read(const struct settings *settings, struct run_facts *run, struct error *err)
{
    const char *text = settings_text(settings, "shard");
    if (!text)
        return true;
    char *end;
    long shard = strtol(text, &end, 10), shards = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || shard < 1 || shard > shards || shards > MOST_SHARDS) {
        error_set(err, ERROR_INPUT, "--shard cannot be '%s'", text);
        return FAIL_HINT(err, "give I/N with I from 1 to N, such as 2/3");
    }
    run->shard = (uint32_t)shard;
    run->shards = (uint32_t)shards;
    return true;
}

void shard_cut(struct matrix *matrix)
{
    uint32_t shards = matrix->run.shards, turn = 0;
    struct ids kept = { 0 };
    /* Each round of dealing starts anywhere, or one shard could get all mutants of an operator. */
    struct rng rng = { 0 };
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        matrix->mutants.items[m].ordinal = m;
        if (shards && m % shards == 0)
            turn = rng_below(&rng, shards);
        if (shards && (m + turn) % shards + 1 == matrix->run.shard)
            LIST_PUSH(matrix->arena, &kept, m);
    }
    if (shards)
        matrix_keep_mutants(matrix, kept);
}
