/* affected_tests.h: which demoted tests a change calls back into the gate. It errs towards running
 * them. */
#ifndef KILLRATE_POLICY_AFFECTED_TESTS_H
#define KILLRATE_POLICY_AFFECTED_TESTS_H

#include "formats/keep_list.h"
#include "policy/reach_file.h"

struct affected_tests {
    struct arena *arena;
    struct reach_file reach;
    struct map changed;     /* lines of reach.txt that the change touches */
    const char *unlisted;   /* a file that changed outside the functions of reach.txt, or NULL */
    const char *everything; /* a changed file that may affect any test, or NULL */
};

bool affected_tests_open(struct arena *arena, const struct project *project, const char *ref,
                         struct affected_tests *affected, struct error *err);
/* Why the test must run, or NULL if it need not. */
const char *affected_tests_reason(const struct affected_tests *affected,
                                  const struct keep_entry *test);

#endif
