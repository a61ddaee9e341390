/* unmutated_checks.h: reads the source of the tests that have no kill, to find those that check
 * something which no mutant changes. It also tells Rust's tests from the code that they stand in.
 */
#ifndef KILLRATE_RUN_UNMUTATED_CHECKS_H
#define KILLRATE_RUN_UNMUTATED_CHECKS_H

#include "reuse/code_files.h"

struct unmutated_checks;

/* It lasts as long as `files`. */
struct unmutated_checks *unmutated_checks_new(struct code_files *files);
/* Gives OWN_UNMUTATED or OWN_ONLY_TEST_CODE to the tests that have met their own mutants in vain.
 */
void unmutated_checks_mark(struct unmutated_checks *reader, struct matrix *matrix);

#endif
