/* since.h: the part of the matrix that --since asks for: every test on the mutants of changed
 * lines, and new or changed tests on every mutant that they reach. */
#ifndef KILLRATE_REUSE_SINCE_H
#define KILLRATE_REUSE_SINCE_H

#include "corpus/changes.h"
#include "runners/runner.h"

/* Sets `spared` on each test that is neither new nor changed. `preferred` is as for language_of. */
bool since_spare_tests(const struct changes *changes, const struct suite *suite,
                       const char *preferred, struct error *err);
/* Whether, so far, only new or changed tests catch the mutant. The others must then run too, or
 * those tests would get the credit of a sole catch. */
bool since_lacks_witness(const struct matrix *matrix, const struct row *row);

#endif
