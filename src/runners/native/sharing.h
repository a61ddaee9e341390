/* sharing.h: runs several tests on a switched mutant in one process. The program compares its state
 * after each test with what the first one found, and runs no further test once that differs. So
 * each test begins as it would alone. Its other side is adapters/go/sharing.go. */
#ifndef KILLRATE_RUNNERS_NATIVE_SHARING_H
#define KILLRATE_RUNNERS_NATIVE_SHARING_H

#include "runners/native/run.h"

/* Reports those of the job's tests that can be run in this way, and puts NOT_FOUND in their places
 * in `run->cases`. */
bool sharing_run(struct run *run, struct error *err);

#endif
