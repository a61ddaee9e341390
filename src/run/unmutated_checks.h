/* unmutated_checks.h: finds the tests without a kill that check something which no mutant changes,
 * and those whose traces show only test code. */
#ifndef KILLRATE_RUN_UNMUTATED_CHECKS_H
#define KILLRATE_RUN_UNMUTATED_CHECKS_H

#include "run/test_sources.h"

/* Gives them OWN_UNMUTATED or OWN_ONLY_TEST_CODE. Reads `sources` if that is NULL and needed. */
void unmutated_checks_mark(struct matrix *matrix, struct code_files *files,
                           struct test_sources **sources);

#endif
