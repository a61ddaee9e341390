/* cover_state.h: a cover under construction, which can be changed, completed and put back cheaply.
 * Only the search of cover.h uses it. */
#ifndef KILLRATE_ANALYSIS_COVER_STATE_H
#define KILLRATE_ANALYSIS_COVER_STATE_H

#include "analysis/cover.h"

/* Getting to a list takes about as long as visiting this many of its cells. */
enum { LIST_STEPS = 16 };

/* The rows are the wanted targets that the fixed tests leave open, the rarest first. */
struct cover_state {
    struct arena *arena;
    const struct targets *targets;
    struct ids fixed; /* pins, and tests that alone cover a target */
    size_t row_count;
    struct ids *tests;  /* for each row: those that cover it */
    struct ids *rows;   /* for each test */
    struct ids columns; /* the tests that have rows */
    double *weight;     /* for each row: how much covering it counts when a test is picked */

    struct test_list chosen; /* starts with `fixed` */
    uint32_t *times;         /* for each row: how many tests in the list cover it */
    uint32_t *coverers;      /* for each row: the XOR of those tests, which names a sole one */
    uint32_t *sole;          /* for each test: the rows that only it covers */
    double *gain;            /* for each test: the weight of its rows that are not covered */
    struct ids open;         /* rows that may be uncovered */
    struct ids spare;        /* tests that may be needless */
    struct ids log;          /* the tests put in or taken out since it was last emptied */
    double steps;
};

struct cover_state cover_state_new(struct arena *arena, const struct cover_request *request);
/* Starts again from the fixed tests and `tests`. Call it after changing weights. */
void cover_state_reset(struct cover_state *state, struct ids tests);
/* Puts the test in, or takes it out. */
void cover_state_flip(struct cover_state *state, uint32_t test);
/* Covers every row, without `shunned` where it can, and drops needless tests, the dearest first. */
void cover_state_complete(struct cover_state *state, uint32_t shunned);
/* Undoes the log, which must have started at a complete cover. */
void cover_state_undo(struct cover_state *state);

#endif
