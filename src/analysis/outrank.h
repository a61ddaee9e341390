/* outrank.h: what a new test brings, beside the tests that were there before it. No I/O. */
#ifndef KILLRATE_ANALYSIS_OUTRANK_H
#define KILLRATE_ANALYSIS_OUTRANK_H

#include "analysis/ranking.h"

struct comparison {
    /* Ids of old voting tests, best first. One whose rate is not known is in neither list. */
    struct strings outranked; /* they rank lower, and not by name alone */
    struct strings
        replaced;    /* those of them that are no cheaper, and catch nothing that it misses */
    struct ids only; /* mutants that no other test catches, old or new */
    struct ids new_catches; /* mutants that no old test catches */
    size_t open;            /* further catches that some old test may share, or not */
    size_t rank, ranked;    /* its place, and among how many */
    bool is_exact;          /* no rate in it is estimated or missing */
    bool others_have_rates; /* some old test has one */
};

/* `new_tests` is sorted, and holds `test`; all other tests are old. With `background`, the old
 * tests' rates come from there. */
struct comparison outrank_compare(struct arena *arena, const struct ranking *ranking,
                                  const struct ranking *background, uint32_t test,
                                  struct ids new_tests);

/* False if it was compared with no test, for lack of its rate or of theirs. */
bool comparison_has_rank(struct comparison comparison);

/* Mutants of one line that no test catches. */
struct uncaught_line {
    uint32_t file, line;
    struct ids mutants;
    bool is_run; /* by any test */
};

struct uncaught {
    LIST_OF(struct uncaught_line) lines; /* those with the most mutants first */
    size_t caught, open;                 /* the other mutants */
};

struct uncaught outrank_uncaught(struct arena *arena, const struct ranking *ranking,
                                 struct ids mutants);

#endif
