/* findings.h: the lists of evidence on a test or mutant, for `why` and for the page. */
#ifndef KILLRATE_REPORT_FINDINGS_H
#define KILLRATE_REPORT_FINDINGS_H

#include "analysis/ranking.h"

/* What one mutant shows of one test. */
enum finding {
    FINDING_UNIQUE,
    FINDING_KILL,
    FINDING_CATCH,
    FINDING_MISS,
    FINDING_UNKNOWN,
    FINDING_COUNT, /* nothing */
};

/* The tests that have something to say of a mutant. */
enum witnesses { WITNESSES_RED, WITNESSES_BLIND, WITNESSES_COUNT };

enum finding finding_of(const struct ranking *ranking, uint32_t test, uint32_t mutant);
/* Its name in JSON. */
const char *finding_key(enum finding finding);
const char *finding_title(enum finding finding);

struct ids witnesses_of(struct arena *arena, const struct mutant *mutant, enum witnesses kind);
const char *witnesses_title(enum witnesses kind);

/* What qualifies its status, or NULL. */
const char *mutant_reason(const struct ranking *ranking, uint32_t mutant);
/* Its first red result on clean code, which it must have: "fail: assert 1 == 2". */
char *test_clean_failure(struct arena *arena, const struct test *test);

#endif
