/* archive.h: a class data archive of JUnit and the JDK, from which each test's JVM starts faster.
 * It holds none of the project's classes. A JVM that cannot use it goes on without. */
#ifndef KILLRATE_RUNNERS_JVM_ARCHIVE_H
#define KILLRATE_RUNNERS_JVM_ARCHIVE_H

#include "runners/jvm/build.h"

/* JUnit's jars, with which a class path must begin. */
const char *archive_jars(struct arena *arena, const struct execution *execution);
/* Makes the JVM use the archive; or, with `learning`, list the classes that belong in it. */
void archive_add_options(struct arena *arena, const struct jvm_build *build, bool learning,
                         struct strings *argv);
/* After a JVM of `execution` has listed its classes. */
bool archive_make(struct arena *arena, const struct jvm_build *build,
                  const struct execution *execution, struct error *err);

#endif
