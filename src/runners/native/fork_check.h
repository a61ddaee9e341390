/* fork_check.h: a fork is not quite a new process. What ran before main had another process id, and
 * an earlier fork may have removed what it made. So a test's first red result in a fork stands only
 * if the test passes in one without the mutant. Otherwise it gets new processes from then on. */
#ifndef KILLRATE_RUNNERS_NATIVE_FORK_CHECK_H
#define KILLRATE_RUNNERS_NATIVE_FORK_CHECK_H

#include "runners/native/run.h"

/* Whether the test at that place in the catalog may meet the job's mutant in a fork. */
bool fork_check_allows(const struct run *run, uint32_t place);
/* For a red result in a fork: whether it stands. `names` and `limit` are as for run_plan. */
bool fork_check_red(const struct run *run, uint32_t place, const struct strings *names,
                    struct limit limit, bool *stands, struct error *err);

#endif
