/* affected_tests.h: which demoted tests may do something else than when they were traced, or than
 * at a git REF. A test is unaffected only if that is known. */
#ifndef KILLRATE_POLICY_AFFECTED_TESTS_H
#define KILLRATE_POLICY_AFFECTED_TESTS_H

#include "base/settings.h"
#include "formats/keep_list.h"
#include "policy/reach_file.h"

/* Each text says why something is affected, and is NULL if it is not. */
struct affected_tests {
    struct arena *arena;
    struct reach_file reach;
    const char *all;
    const char **parts, **tests; /* as in `reach` */
    bool outdated;               /* a file changed since the trace, and not since the REF */
};

/* Without `ref`, it serves only for affected_tests_idle_files. */
bool affected_tests_open(struct arena *arena, const struct project *project,
                         const struct settings *settings, const char *ref,
                         struct affected_tests *affected, struct error *err);
/* Why the test must run, or NULL if it need not. */
const char *affected_tests_reason(const struct affected_tests *affected,
                                  const struct keep_entry *test);
/* The test files that hold only tests of `left_out`, and that load as they did when traced. */
struct strings affected_tests_idle_files(const struct affected_tests *affected,
                                         struct strings left_out);
/* The file that holds the test, or NULL if that is not known. */
const char *affected_tests_file(const struct affected_tests *affected, const char *test);

#endif
