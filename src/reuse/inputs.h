/* inputs.h: hashes of what each result depends on. A cell stands while the `inputs` of its row and
 * of its test are the same. */
#ifndef KILLRATE_REUSE_INPUTS_H
#define KILLRATE_REUSE_INPUTS_H

#include "runners/runner.h"

/* The matrix's files, without killrate's policy files and those that only describe mutants. */
uint64_t inputs_of_code(const struct suite *suite);
/* The mutants, in order. */
uint64_t inputs_of_corpus(const struct matrix *matrix);
/* The mutant's edits, the files that they edit, and the run's conditions. */
uint64_t inputs_of_row(const struct matrix *matrix, const struct mutant *mutant);

/* Hashes the files anew in the pristine copy, since that is what gets measured. */
void inputs_follow_copy(const struct suite *suite);
/* Sets each test's `inputs`, once its trace is known: the files that it needs (needs.h), or all of
 * them where that is in doubt, and what it did on clean code. */
void inputs_sign_tests(const struct suite *suite);
/* Whether no test of an earlier matrix needs a file that has changed since. */
bool inputs_still_hold(const struct suite *suite, const struct matrix *earlier);

#endif
