/* state.h: what the parts of the compiled runner share. */
#ifndef KILLRATE_RUNNERS_NATIVE_STATE_H
#define KILLRATE_RUNNERS_NATIVE_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "runners/native/configure.h"
#include "runners/native/execution.h"
#include "switch/instrument.h"
#include "workspace/build_mirror.h"

enum test_kind { TEST_UNEXAMINED, TEST_OF_BEHAVIOUR, TEST_OF_FORM };

/* See form_checks.h. */
struct form_checks {
    _Atomic enum test_kind *kinds; /* for each case of the catalog */
    pthread_mutex_t lock;          /* for examining a test, and so for the next three */
    struct arena *arena;
    struct workspace *untidy_copy; /* NULL until it is needed */
    struct tree untidy;
    /* The clean text of each switched file, once it is read in a turn that shares nothing. */
    struct bytes *originals;
    struct arena *originals_arena;
};

/* Keeps apart the programs that may not run side by side. */
struct turns {
    pthread_mutex_t entry; /* so that one which waits for the whole machine is not overtaken */
    pthread_rwlock_t machine;
    pthread_mutex_t resource;
};

enum stack_need { STACK_UNKNOWN, STACK_SHORT, STACK_WHOLE };
enum fork_result { FORK_UNCHECKED, FORK_PASSES, FORK_FAILS };

/* What a test's process did in its trace. No visits if it has had none. */
struct clean_work {
    _Atomic uint64_t visits;
    _Atomic double cpu_ms;
    _Atomic bool writes;           /* to the copy, or leaves a temporary file */
    _Atomic bool builds;           /* the project, with its tool */
    _Atomic enum stack_need stack; /* see short_stack.h */
    _Atomic enum fork_result fork; /* see fork_check.h */
};

/* The suite's state. */
struct native {
    const struct runner *runner;
    const struct toolchain *toolchain;
    struct build model; /* what every build starts from */
    struct catalog catalog;
    struct configure_inputs configure_inputs;
    struct tree clean, switched;
    struct workspace *clean_copy, *switched_copy; /* that those are built from */
    struct instrumented instrumented;
    struct bitset run_by_build;    /* mutants in functions that the build runs, such as a macro's */
    bool build_runs_code;          /* whether it runs any function of the project */
    struct clean_work *clean_work; /* for each case */
    struct form_checks forms;
    struct turns turns;
};

/* A worker's state. */
struct native_worker {
    struct tree own;
    const struct mutant *built_for;   /* NULL until it builds */
    struct bitset built;              /* the programs of `own` that are built for that mutant */
    uint64_t last_failure;            /* a hash of why its last build failed; 0 if it did not */
    const struct mutant *fills_stack; /* the last one that overflowed the whole stack */
    /* Where the tests of the shared builds run. The first worker has those of `struct native`. */
    struct workspace *clean_copy;    /* NULL while the worker's own copy will do */
    struct workspace *switched_copy; /* has the switched sources, for tests that build from them */
    struct build_mirror mirror;
    struct switch_memory memory;
    struct fork_servers servers;
};

/* As build_source_path, and also for a copy in the build folder. */
const char *native_source_path(const struct native *native, const struct build *build,
                               const char *path);
/* Builds `switched` from `switched_copy`, and fills in `instrumented` and `run_by_build`. */
bool native_build_switched(const struct suite *suite, struct error *err);

#endif
