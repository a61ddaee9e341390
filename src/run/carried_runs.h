/* carried_runs.h: brings what the clean runs of an earlier version of the project showed over to
 * this one, for the tests that no edit has touched. No I/O. */
#ifndef KILLRATE_RUN_CARRIED_RUNS_H
#define KILLRATE_RUN_CARRIED_RUNS_H

#include "base/buffer.h"
#include "reuse/line_moves.h"

struct carried_runs {
    struct arena *arena;
    const struct matrix *earlier, *matrix;
    struct line_moves *moves;
    struct map tests;  /* from the earlier id of each test that is carried over, to its place now */
    struct map groups; /* the files of those tests */
    struct ids sites;  /* from the earlier place of each mutant to its place now, or NOT_FOUND */
};

/* `unchanged` are tests of `earlier`. */
struct carried_runs carried_runs_new(struct arena *arena, const struct matrix *earlier,
                                     const struct matrix *matrix, struct line_moves *moves,
                                     struct bitset unchanged);
/* Adds those of the packed events that are about these tests, with today's lines and mutants. */
void carried_runs_move_events(const struct carried_runs *carried, struct bytes events,
                              struct buffer *moved);

#endif
