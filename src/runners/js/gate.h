/* gate.h: the gate of JavaScript. It runs the package's test script, and
 * adapters/javascript/gate.cjs finds the test runner among the processes that this starts. */
#ifndef KILLRATE_RUNNERS_JS_GATE_H
#define KILLRATE_RUNNERS_JS_GATE_H

#include "runners/common/own_command.h"

/* `adapters` is where they are unpacked. `direct` is the command for a project without a script. */
bool npm_gate(const struct gate *gate, const char *adapters, struct strings direct,
              struct error *err);
/* The same for GATE_COMPARE. Loading is most of a suite's time, so of the files that are measured
 * it loads only a few, and takes the command to find the same tests in the rest. */
bool npm_compare_sample(const struct gate *gate, const char *adapters, struct strings direct,
                        struct error *err);

#endif
