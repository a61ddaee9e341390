/* native.h: the runner that every compiled language shares. A runner_NAME.c gives native_start
 * its toolchain, and takes its other functions from here.
 *
 * There are three kinds of build. The clean one lists the tests and gives their costs. The switched
 * one serves every worker, for traces and for the mutants in it. A worker builds its own copy only
 * for a mutant on disk, and always in the same folder. Each cell is a process of its own. */
#ifndef KILLRATE_RUNNERS_NATIVE_NATIVE_H
#define KILLRATE_RUNNERS_NATIVE_NATIVE_H

#include "runners/native/toolchain.h"

extern const struct option native_options[];

bool native_start(struct suite *suite, const struct toolchain *toolchain, struct error *err);
bool native_prepare(struct suite *suite, struct worker *first, struct error *err);
bool native_open(struct worker *worker, struct error *err);
bool native_run(struct worker *worker, const struct job *job, struct error *err);
void native_close(struct worker *worker);
void native_stop(struct suite *suite);
bool native_gate(struct suite *suite, const struct gate_request *selection,
                 struct gate_result *result, struct error *err);

#define NATIVE_RUNNER                                                                              \
    .options = native_options, .prepare = native_prepare, .open = native_open, .run = native_run,  \
    .close = native_close, .stop = native_stop, .gate = native_gate

#endif
