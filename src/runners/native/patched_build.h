/* patched_build.h: builds the mutant that is on disk, in the worker's own folder. */
#ifndef KILLRATE_RUNNERS_NATIVE_PATCHED_BUILD_H
#define KILLRATE_RUNNERS_NATIVE_PATCHED_BUILD_H

#include "runners/native/run.h"

/* Builds the programs of the job's tests, unless they are built. If that fails, it reports what
 * that means for the job, and `built` is false. */
bool patched_build(struct run *run, bool *built, struct error *err);

#endif
