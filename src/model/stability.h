/* stability.h: what a test's runs on clean code say of it. */
#ifndef KILLRATE_MODEL_STABILITY_H
#define KILLRATE_MODEL_STABILITY_H

#include "model/matrix.h"

enum stability {
    STABILITY_STABLE,
    STABILITY_SKIPPED, /* skipped or xfailed; it still runs on mutants, and votes */
    STABILITY_ORDER_DEPENDENT,
    STABILITY_FLAKY,
    STABILITY_BROKEN,
};

enum stability test_stability(const struct test *test);
/* Whether it runs on mutants: the clean repeats never found it red. */
bool test_is_sound(const struct test *test);
/* Whether its results on mutants count. */
bool test_votes(const struct test *test);
/* The share of clean repeats that were not red; NAN without repeats. */
double test_pass_share(const struct test *test);

#endif
