/* new_tests.h: which tests a change adds. The runner lists the tests in a copy of the project that
 * is put back to the base, so new parameters count, and edited or moved files do not. */
#ifndef KILLRATE_POLICY_NEW_TESTS_H
#define KILLRATE_POLICY_NEW_TESTS_H

#include "corpus/changes.h"
#include "run/rerun.h"

struct new_tests {
    struct arena *arena;
    const struct rerun *rerun;
    const struct changes *changes;
    struct map old;     /* the ids at the base */
    struct map skipped; /* test files that were not listed there, and so have no new test */
    bool is_listed;
    bool whole; /* the listing did not fail */
};

/* `skipped` are test files that the change leaves alone. */
bool new_tests_list(struct new_tests *new_tests, struct strings skipped, struct error *err);
/* Takes the base's ids from a stored matrix, if that has the changed ones of `tests`' files as they
 * were at the base. Then only those files can have new tests. */
bool new_tests_recall(struct new_tests *new_tests, const struct matrix *stored,
                      const struct matrix *tests, struct error *err);
/* The files of the matrix's tests that the change leaves alone. */
struct strings new_tests_unchanged_files(const struct new_tests *new_tests,
                                         const struct matrix *matrix);
/* Where the base's tests could not all be listed, a test is new only if its first line is. */
bool new_tests_has(const struct new_tests *new_tests, const struct test *test);

#endif
