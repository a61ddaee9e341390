/* maven.h: has Maven build a project once, and learns all that is needed to go on without it. */
#ifndef KILLRATE_RUNNERS_JVM_MAVEN_H
#define KILLRATE_RUNNERS_JVM_MAVEN_H

#include "runners/jvm/pom.h"
#include "runners/runner.h"

struct maven_build {
    const char *top, *root; /* of the tree that was built; the modules' paths lie in it */
    const char *adapters;   /* the folder of our own classes */
    struct modules modules;
};

/* A program of the JDK that Maven uses. */
const char *jdk_program(struct arena *arena, const char *name);
/* Maven, or where that is not installed, the wrapper of the project at `root`. */
const char *maven_program(struct arena *arena, const char *root);
/* Builds the code and tests in `build->root`, and fills in the rest of `build`. */
bool maven_build(const struct suite *suite, struct maven_build *build, struct error *err);
/* The text with the built tree's paths moved to the copy at `top`. */
const char *maven_rebase(struct arena *arena, const struct maven_build *build, const char *top,
                         const char *text);
/* The module's class path in the copy at `top`. Before each folder of classes comes the one in
 * `overlay` (which may be NULL) that stands in for it. */
const char *maven_class_path(struct arena *arena, const struct maven_build *build,
                             const struct module *module, const char *top, const char *overlay);
/* The folder in `overlay` for those classes of the built tree. */
const char *maven_overlay(struct arena *arena, const char *overlay, const char *classes);

#endif
