/* native.h: the runner that every compiled language shares. A runner_NAME.c has a toolchain as its
 * `tool`, and takes its functions from here.
 *
 * There are three kinds of build. The clean one lists the tests and gives their costs. The switched
 * one is for traces and for the mutants in it. Both serve every worker, and are made in copies that
 * no mutant enters. A worker builds its own copy only for a mutant on disk, and always in the same
 * folder. Each cell is a process of its own. */
#ifndef KILLRATE_RUNNERS_NATIVE_NATIVE_H
#define KILLRATE_RUNNERS_NATIVE_NATIVE_H

#include "runners/native/toolchain.h"

extern const struct option native_options[];

bool native_detect(const struct runner *self, const struct project *project,
                   const struct settings *settings);
bool native_start(const struct runner *self, struct suite *suite, struct error *err);
bool native_prepare(struct suite *suite, struct worker *first, struct prepared *prepared,
                    struct error *err);
bool native_open(struct worker *worker, struct error *err);
bool native_run(struct worker *worker, const struct job *job, struct error *err);
void native_close(struct worker *worker);
void native_stop(struct suite *suite);
bool native_gate(struct suite *suite, const struct gate_request *request,
                 struct gate_result *result, struct error *err);

#define NATIVE_RUNNER                                                                              \
    .options = native_options, .caches_by_path = true, .may_skip = true, .detect = native_detect,  \
    .start = native_start, .prepare = native_prepare, .open = native_open, .run = native_run,      \
    .close = native_close, .stop = native_stop, .gate = native_gate

#endif
