/* ranking.h: every test's figures and verdict, and the order of the tests. */
#ifndef KILLRATE_ANALYSIS_RANKING_H
#define KILLRATE_ANALYSIS_RANKING_H

#include "analysis/catches.h"
#include "analysis/sampling.h"
#include "analysis/verdict.h"

/* A TAUTOLOGY on fewer reached mutants than this gets the note "thin-evidence". */
enum { THIN_EVIDENCE_MUTANTS = 20 };

enum rank_key { RANK_BY_RATE, RANK_BY_KILLS, RANK_BY_UNIQUE, RANK_BY_ADDED };

struct test_rank {
    struct evidence evidence;
    struct judgement judgement;
    struct strings notes;
    bool estimated; /* it has a verdict, but cells that could change its figures have not run */
    struct kills_estimate estimate;
    double rate;         /* kills per second; NAN where tests are not timed */
    uint32_t rank;       /* from 1 */
    uint32_t added;      /* catches that no test ranked above it has */
    uint32_t covered_by; /* a test, no dearer, that catches all it catches; or NOT_FOUND */
};

struct ranking {
    const struct matrix *matrix;
    struct catches catches;
    struct test_rank *ranks; /* for each test, in the matrix's order */
    struct ids order;        /* the tests, best first */
    size_t verdict_counts[VERDICT_COUNT];
    double budget_ms;
    bool tells_kills; /* see outcomes_tell_kills */
};

struct ranking *ranking_new(struct arena *arena, const struct matrix *matrix, double budget_ms,
                            enum rank_key key);
/* Whether every test that votes has a result in the row, or cannot reach its mutant. */
bool ranking_is_decided(const struct ranking *ranking, const struct row *row);
/* Whether no cell of the test is unknown, and no mutant was left out. */
bool ranking_knows_all_catches(const struct ranking *ranking, uint32_t test);
/* The kills that its rate counts: the estimate if there is one, else those that were seen. */
double test_rank_kills(const struct test_rank *ranked);
/* The mutants that the test kills. */
struct ids ranking_kills_of(struct arena *arena, const struct ranking *ranking, uint32_t test);

#endif
