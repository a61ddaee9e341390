/* newcomers.h: which tests a change adds. The runner lists the tests in a copy of the project that
 * is put back to the base, so new parameters count, and edited or moved files do not. */
#ifndef KILLRATE_POLICY_NEWCOMERS_H
#define KILLRATE_POLICY_NEWCOMERS_H

#include "corpus/changes.h"
#include "engine/rerun.h"

struct newcomers {
    struct arena *arena;
    struct changes changes;
    struct map old; /* the ids at the base */
    bool whole;     /* they could all be listed */
};

bool newcomers_open(struct arena *arena, const struct rerun *rerun, const char *ref,
                    struct newcomers *newcomers, struct error *err);
/* Where the base's tests could not all be listed, a test is new only if its first line is. */
bool newcomers_has(const struct newcomers *newcomers, const struct test *test);

#endif
