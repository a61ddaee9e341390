/* compiled.h: the runner that every compiled language shares. A runner_NAME.c gives compiled_start
 * its toolchain, and takes its other functions from here.
 *
 * There are three kinds of build. The clean one lists the tests and gives their costs. The switched
 * one serves every worker, for traces and for the mutants in it. A worker builds its own copy only
 * for a mutant on disk, and always in the same folder. Each cell is a process of its own. */
#ifndef KILLRATE_COMPILED_COMPILED_H
#define KILLRATE_COMPILED_COMPILED_H

#include "compiled/toolchain.h"

extern const struct option compiled_options[];

bool compiled_start(struct suite *suite, const struct toolchain *toolchain, struct error *err);
bool compiled_prepare(struct suite *suite, struct worker *first, struct error *err);
bool compiled_open(struct worker *worker, struct error *err);
bool compiled_run(struct worker *worker, const struct job *job, struct error *err);
void compiled_close(struct worker *worker);
void compiled_stop(struct suite *suite);
bool compiled_gate(struct suite *suite, const struct selection *selection,
                   struct gate_result *result, struct error *err);

#define COMPILED_RUNNER                                                                            \
    .options = compiled_options, .prepare = compiled_prepare, .open = compiled_open,               \
    .run = compiled_run, .close = compiled_close, .stop = compiled_stop, .gate = compiled_gate

#endif
