/* outrank.h: what a new test brings, beside the tests that were there before it. No I/O. */
#ifndef KILLRATE_ANALYSIS_OUTRANK_H
#define KILLRATE_ANALYSIS_OUTRANK_H

#include "analysis/ranking.h"

struct comparison {
    struct ids outranked;   /* old voting tests that rank lower and not by name alone, best first */
    struct ids replaced;    /* those of them that are no cheaper and catch nothing that it misses */
    struct ids only;        /* mutants that no other test catches, old or new */
    struct ids new_catches; /* mutants that no old test catches */
};

/* `new_tests` is sorted, and holds `test`; all other tests are old. */
struct comparison outrank_compare(struct arena *arena, const struct ranking *ranking, uint32_t test,
                                  struct ids new_tests);

#endif
