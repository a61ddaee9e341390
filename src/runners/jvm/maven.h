/* maven.h: has Maven build a project once, and describe it. */
#ifndef KILLRATE_RUNNERS_JVM_MAVEN_H
#define KILLRATE_RUNNERS_JVM_MAVEN_H

#include "runners/jvm/build.h"
#include "runners/runner.h"

/* Maven, or where that is not installed, the wrapper of the project at `root`. */
const char *maven_program(struct arena *arena, const char *root);
bool maven_describe(const struct suite *suite, struct jvm_build *build, struct error *err);

#endif
