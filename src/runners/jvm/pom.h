/* pom.h: what an effective POM says about building and testing each module. */
#ifndef KILLRATE_RUNNERS_JVM_POM_H
#define KILLRATE_RUNNERS_JVM_POM_H

#include "base/error.h"
#include "base/text.h"

/* A module's main code, or its tests. Paths are absolute. */
struct source_set {
    const char *sources, *resources, *classes;
    struct strings javac_options;
};

enum { SET_MAIN, SET_TEST, SET_COUNT };

struct module {
    const char *name; /* "group.artifact" */
    const char *folder, *target;
    struct source_set sets[SET_COUNT];
    /* Surefire's settings. */
    bool skips_tests;
    struct strings includes, excludes;
    struct strings jvm_options, env;

    /* Not from the POM: see maven.h. */
    struct strings class_path;
    const char *launcher;                    /* the adapter's main class; NULL without tests */
    struct strings test_classes, test_files; /* in pairs; files are from the project's root */
};

struct modules {
    struct module *items;
    size_t count, capacity;
};

/* Adds those that have code, in the order in which Maven builds them. */
bool pom_read(struct arena *arena, struct bytes xml, struct modules *modules, struct error *err);
/* Whether Surefire would run the class at `path`, such as "shop/CartTest.class". */
bool module_runs_class(const struct module *module, const char *path);

#endif
