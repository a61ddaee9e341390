/* state.h: what the parts of the compiled runner share. */
#ifndef KILLRATE_RUNNERS_NATIVE_STATE_H
#define KILLRATE_RUNNERS_NATIVE_STATE_H

#include "runners/native/execution.h"
#include "switch/instrument.h"
#include "workspace/build_mirror.h"

/* The suite's state. */
struct native {
    const struct runner *runner;
    const struct toolchain *toolchain;
    struct build model; /* what every build starts from */
    struct catalog catalog;
    struct tree clean, switched;
    struct workspace *clean_copy, *switched_copy; /* that those are built from */
    struct instrumented instrumented;
};

/* A worker's state. */
struct native_worker {
    struct tree own;
    const struct mutant *built_for; /* NULL until it builds */
    struct bitset built;            /* the programs of `own` that are built for that mutant */
    /* Where the tests of the shared builds run. The first worker has those of `struct native`. */
    struct workspace *clean_copy;    /* NULL while the worker's own copy will do */
    struct workspace *switched_copy; /* has the switched sources, for tests that build from them */
    struct build_mirror mirror;
    struct switch_memory memory;
    struct fork_servers servers;
};

/* Builds `switched` from `switched_copy`, and fills in `instrumented`. */
bool native_build_switched(const struct suite *suite, struct error *err);

#endif
