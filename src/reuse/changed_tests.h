/* changed_tests.h: the part of the matrix that --since asks for: every test on the mutants of
 * changed lines, and new or changed tests on every mutant that they reach. */
#ifndef KILLRATE_REUSE_CHANGED_TESTS_H
#define KILLRATE_REUSE_CHANGED_TESTS_H

#include "corpus/changes.h"
#include "reuse/scope.h"

/* Sets `unchanged` on each test that is neither new nor changed. */
bool changed_tests_mark(const struct changes *changes, const struct reuse_scope *scope,
                        struct error *err);
/* The tests whose own function the changes touch. */
bool changed_tests_edited(const struct changes *changes, const struct reuse_scope *scope,
                          struct ids *edited, struct error *err);

#endif
