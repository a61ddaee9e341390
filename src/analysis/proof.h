/* proof.h: what a keep list loses against the whole suite, mutant by mutant. No I/O. */
#ifndef KILLRATE_ANALYSIS_PROOF_H
#define KILLRATE_ANALYSIS_PROOF_H

#include "analysis/catches.h"

/* A random list catches a broad mutant with at least this chance. */
#define PROOF_BROAD_CHANCE 0.95

enum finding {
    FINDING_KEPT,
    FINDING_LOST,    /* the whole suite catches it, and the list does not */
    FINDING_GAP,     /* the whole suite misses it too */
    FINDING_ERROR,   /* the mutant is invalid */
    FINDING_UNKNOWN, /* unknown cells could change the answer */
    FINDING_COUNT,
};

struct proof_row {
    uint32_t mutant;
    enum finding finding;
    uint32_t full, kept;  /* the voting tests that catch it, of the suite and of the list */
    double random_chance; /* that a random list of the same size catches it; exact */
    bool broad;
};

struct proof {
    const struct matrix *matrix;
    struct catches catches;
    struct ids voters;
    struct ids kept, voteless;      /* the list's tests, with a vote and without */
    LIST_OF(struct proof_row) rows; /* every mutant but the unviable */
    size_t finding_counts[FINDING_COUNT];
    size_t catchable, caught; /* mutants with a known catcher in the suite, and in the list */
    size_t broad;
    bool partial;           /* the run left cells out, so the chances are not known, and are NAN */
    double random_expected; /* of `caught`, for a random list of the same size */
};

/* `tests` is sorted. */
struct proof *proof_new(struct arena *arena, const struct matrix *matrix, struct ids tests);
const char *finding_name(enum finding finding);

#endif
