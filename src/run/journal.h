/* journal.h: keeps what each job on clean code reported, so that the clean repeats survive an
 * interruption and are not made again while nothing changes. It stands in for the engine's runner,
 * and answers the jobs that it has seen from the store.
 *
 * The first pass over the suite always runs: runners learn from it, and if it finds other tests or
 * outcomes than last time, the journal starts again. */
#ifndef KILLRATE_RUN_JOURNAL_H
#define KILLRATE_RUN_JOURNAL_H

#include "engine/engine.h"
#include "store/store.h"

struct journal;

/* Takes the runner's place. What it holds counts if it was written for files with today's hash, or
 * with `earlier_code`, which the caller knows to be as good. With `fresh`, nothing counts. */
struct journal *journal_open(struct engine *engine, struct store *store, uint64_t earlier_code,
                             bool fresh);
/* Call it after the first pass. The later jobs are planned by that pass's times, so this puts back
 * the recorded ones. */
bool journal_align(struct journal *journal, struct error *err);
/* Whether the first pass matched the recorded one. */
bool journal_replays(const struct journal *journal);
/* Gives the engine its runner back. NULL is fine. */
void journal_close(struct journal *journal);

#endif
