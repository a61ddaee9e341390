/* verdict.h: the rules that turn one test's figures into a verdict. */
#ifndef KILLRATE_ANALYSIS_VERDICT_H
#define KILLRATE_ANALYSIS_VERDICT_H

#include "model/stability.h"

enum verdict {
    VERDICT_KEEP,
    VERDICT_DEFER,
    VERDICT_TAUTOLOGY,
    VERDICT_UNMEASURED,
    VERDICT_QUARANTINE,
    VERDICT_COUNT,
};

/* What the mutants say of a test. */
struct evidence {
    uint32_t kills, catches;
    uint32_t unique;        /* catches that no other voting test has, or may turn out to have */
    uint32_t timeout_kills; /* among the kills */
    /* Catches that no test with a kill has: for certain, and as far as the matrix goes. */
    uint32_t not_covered_by_killers, not_yet_covered;
    uint32_t unknown;   /* cells, with those of rows that are not complete */
    uint32_t no_result; /* those among them that ran */
    uint32_t loaded;    /* edits in the files that it loads, if those are known */
    uint32_t reached;   /* means nothing unless the test was traced */
};

struct judgement {
    enum verdict verdict;
    const char *reason; /* may be NULL */
};

/* The cost that rates and comparisons use: at least 1 ms, so that noise cannot reorder rows.
 * Where tests are not timed, all cost the same. */
double test_floored_cost_ms(const struct test *test);

struct judgement verdict_for(const struct test *test, struct evidence evidence,
                             const struct run_facts *run, double budget_ms);
const char *verdict_name(enum verdict verdict);
/* A sentence on what the verdict means for this reason. */
const char *verdict_meaning(struct judgement judgement);
/* The same, and what to do by the verdict alone. */
const char *verdict_advice(struct judgement judgement);

#endif
