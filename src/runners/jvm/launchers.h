/* launchers.h: makes a build's executions ready for adapters/java to launch. */
#ifndef KILLRATE_RUNNERS_JVM_LAUNCHERS_H
#define KILLRATE_RUNNERS_JVM_LAUNCHERS_H

#include "runners/jvm/build.h"

#define COMMAND_RUNNER_HINT "the command runner takes any build: give --test-command and --results"

/* Fills in what the tool leaves out of each execution, and compiles the launchers that they need.
 * Fails for a framework that has none. */
bool launchers_prepare(struct arena *arena, struct jvm_build *build, struct error *err);

#endif
