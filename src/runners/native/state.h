/* state.h: what the parts of the compiled runner share. */
#ifndef KILLRATE_RUNNERS_NATIVE_STATE_H
#define KILLRATE_RUNNERS_NATIVE_STATE_H

#include "runners/native/execution.h"
#include "runners/native/instrument.h"
#include "workspace/build_mirror.h"

/* The suite's state. */
struct native {
    const struct toolchain *toolchain;
    struct build model; /* what every build starts from */
    struct catalog catalog;
    struct tree clean, switched; /* `clean` is the first worker's, until it builds a mutant */
    struct workspace *switched_copy;
    struct instrumented instrumented;
};

/* A worker's state. */
struct native_worker {
    struct tree own;
    const struct mutant *built_for;
    struct bitset built; /* the programs of `own` that are built for that mutant */
    struct workspace
        *switched_copy; /* a copy with the switched sources, for tests that build from them */
    struct build_mirror mirror;
    struct switch_memory memory;
    struct fork_servers servers;
};

#endif
