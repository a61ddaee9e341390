/* pom.h: what an effective POM says about building and testing each module. */
#ifndef KILLRATE_RUNNERS_JVM_POM_H
#define KILLRATE_RUNNERS_JVM_POM_H

#include "runners/jvm/build.h"

/* What the POM does not say. */
struct pom_context {
    struct strings properties; /* "name=value", as given with -D */
    /* The dependencies of the module "group.artifact". */
    struct strings (*jars_of)(const struct pom_context *context, const char *module);
    const void *data;
};

struct surefire_execution {
    struct execution execution; /* without `framework` and `class_files` */
    struct class_filter filter;
    bool has_vintage; /* the plugin itself depends on the engine for JUnit 4 */
};

struct surefire_executions {
    struct surefire_execution *items;
    size_t count, capacity;
};

/* Adds the modules that have code, and their sets, to `build`, in the order in which Maven builds
 * them; and to `executions` those of Surefire that `mvn test` does not skip. */
bool pom_read(struct arena *arena, struct bytes xml, const struct pom_context *context,
              struct jvm_build *build, struct surefire_executions *executions, struct error *err);

#endif
