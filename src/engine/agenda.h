/* agenda.h: which cells a run must measure, given those that the store remembers and --since; and
 * the measuring of them, row by row. */
#ifndef KILLRATE_ENGINE_AGENDA_H
#define KILLRATE_ENGINE_AGENDA_H

#include "corpus/changes.h"
#include "engine/engine.h"
#include "store/store.h"

struct agenda {
    struct engine *engine;
    struct store *store;           /* may be NULL */
    const struct changes *changes; /* NULL without --since */
    bool fresh;                    /* salvage nothing */
    bool may_stop; /* at a time limit, so any start of `pending` must be a fair sample */
    /* Set by agenda_make. */
    uint64_t roster;
    struct ids tests;   /* the sound ones */
    struct ids chosen;  /* the mutants that belong in this run's matrix */
    struct ids pending; /* those with cells to measure, shuffled */
};

/* After the clean repeats: fills the rows with what can be reused, and counts them. */
bool agenda_make(struct agenda *agenda, struct error *err);
/* Measures and counts the pending rows. From here on the engine commits rows to the store, which
 * must hold the matrix. */
bool agenda_run(struct agenda *agenda, struct error *err);
/* Remembers every finished row for today's tests. */
bool agenda_remember(struct agenda *agenda, struct error *err);

#endif
