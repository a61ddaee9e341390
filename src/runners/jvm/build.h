/* build.h: what a build tool says about compiling and testing a project: all that is needed to go
 * on without the tool. Paths are absolute, and lie in the tree that was built. */
#ifndef KILLRATE_RUNNERS_JVM_BUILD_H
#define KILLRATE_RUNNERS_JVM_BUILD_H

#include "base/error.h"
#include "runners/jvm/class_filter.h"

struct module {
    const char *name;
    const char *folder, *output; /* the second holds all that is built */
};

/* What one call of the compiler builds: a module's main code, say, or its tests. */
struct source_set {
    size_t module;
    struct strings sources, resources; /* folders */
    struct class_filter filter;        /* on the sources */
    const char *classes, *copied_resources;
    const char *jar; /* through which other modules use it; may be NULL */
    struct strings class_path, javac_options;
};

enum framework { FRAMEWORK_JUNIT4, FRAMEWORK_PLATFORM, FRAMEWORK_TESTNG };

/* One run of tests in a JVM of its own: an execution of Surefire, or a Test task of Gradle. */
struct execution {
    const char *name;
    const char *folder; /* to work in */
    const char *java;   /* NULL for that of the build's JDK */
    enum framework framework;
    struct strings class_path, jvm_options, env;
    struct strings class_files;   /* the classes that may hold tests */
    struct strings class_folders; /* where those lie */
    /* Each may be NULL. Tags, or categories, and engines are divided by commas. */
    const char *tags, *excluded_tags, *engines, *excluded_engines;
    const char *name_filter; /* a Java regular expression for "shop.CartTest.adds" */

    /* Not from the tool: see launchers.h. In pairs; files are from the project's root. */
    struct strings test_classes, test_files;
    const char *launcher; /* the adapter's main class */
    bool shares_classes;  /* another execution has a test class of the same name */
};

struct jvm_build {
    const char *top, *root; /* of the tree that was built */
    const char *adapters;   /* the folder of our own classes and scripts */
    const char *jdk;        /* its folder; NULL for the one in JAVA_HOME or on PATH */
    LIST_OF(struct module) modules;
    LIST_OF(struct source_set) sets; /* in the order in which they are built */
    LIST_OF(struct execution) executions;
};

/* For a JVM that compiles. It starts fast, and has the stack for a long chain of calls. */
#define COMPILER_JIT "-XX:TieredStopAtLevel=1"
#define COMPILER_STACK "-Xss16m"

/* `jdk` is as in struct jvm_build. */
const char *jdk_program(struct arena *arena, const char *jdk, const char *name);
/* Those of the options with which a mutant is compiled. Those that make warnings fatal, or
 * need a plugin of the compiler, are left out. */
struct strings javac_options_to_keep(struct arena *arena, struct strings options);
/* The jar of that artifact on the class path, or NULL. */
const char *class_path_find(struct strings class_path, const char *artifact);

/* The text with the built tree's paths moved to the copy at `top`. */
const char *build_rebase(struct arena *arena, const struct jvm_build *build, const char *top,
                         const char *text);
/* The folder in `overlay` that stands in for the set's classes and resources. */
const char *build_overlay(struct arena *arena, const char *overlay, const struct source_set *set);
/* The class path in the copy at `top`. A set's jar comes after the folders that it was packed from,
 * and these after the folder in `overlay` (which may be NULL) that stands in for them. */
const char *build_class_path(struct arena *arena, const struct jvm_build *build,
                             struct strings class_path, const char *top, const char *overlay);
/* The part of `path` below the innermost of the folders, or NULL. */
const char *build_name_in(struct strings folders, const char *path);
/* Whether the set compiles the file at that path of the built tree. A plugin may add source
 * folders, so a file that no set lists goes to the first whole set of its module. */
bool build_set_compiles(const struct jvm_build *build, const struct source_set *set,
                        const char *path);
/* The file from which the class or resource at `path` was built; `path` itself if it was not built;
 * NULL if that could be any. */
const char *build_source_of(struct arena *arena, const struct jvm_build *build, const char *path);

#endif
