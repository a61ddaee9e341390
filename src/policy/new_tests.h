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
    struct strings old_ids; /* at the base */
    struct map old;         /* the same */
    struct map skipped;     /* test files that were not listed there, and so have no new test */
    bool is_listed;
    bool whole; /* the listing did not fail */
};

/* `skipped` are test files that the change leaves alone, and that a runner may pass over. */
bool new_tests_list(struct new_tests *new_tests, struct strings skipped, struct error *err);
/* The same, but passes over no file in which one of `tests` is unknown to the stored matrix. */
bool new_tests_list_beside(struct new_tests *new_tests, const struct matrix *stored,
                           const struct matrix *tests, struct strings skipped, struct error *err);
/* Takes the base's ids from a stored matrix, if that tells for each of `tests` whether it is new.
 * One that is older than the base does for the files that only one of the two has changed. */
bool new_tests_recall(struct new_tests *new_tests, const struct matrix *stored,
                      const struct matrix *tests, struct error *err);
/* The files of the matrix's tests that the change neither edits nor gives a test. */
struct strings new_tests_unchanged_files(const struct new_tests *new_tests,
                                         const struct matrix *matrix);
/* Where the base's tests could not all be listed, a test is new only if its first line is. */
struct ids new_tests_among(const struct new_tests *new_tests, const struct matrix *matrix);

#endif
