/* new_tests.h: which tests a change adds. The runner lists the tests in a copy of the project that
 * is put back to the base, so new parameters count, and edited or moved files do not. */
#ifndef KILLRATE_POLICY_NEW_TESTS_H
#define KILLRATE_POLICY_NEW_TESTS_H

#include "corpus/changes.h"
#include "run/rerun.h"

struct new_tests {
    struct arena *arena;
    struct changes changes;
    struct map old; /* the ids at the base */
    bool whole;     /* they could all be listed */
};

bool new_tests_open(struct arena *arena, const struct rerun *rerun, const char *ref,
                    struct new_tests *new_tests, struct error *err);
/* Where the base's tests could not all be listed, a test is new only if its first line is. */
bool new_tests_has(const struct new_tests *new_tests, const struct test *test);

#endif
