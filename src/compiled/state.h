/* state.h: what the parts of the compiled runner share. */
#ifndef KILLRATE_COMPILED_STATE_H
#define KILLRATE_COMPILED_STATE_H

#include "compiled/execution.h"
#include "compiled/instrument.h"
#include "compiled/view.h"

/* The suite's state. */
struct compiled {
    const struct toolchain *toolchain;
    struct build model; /* what every build starts from */
    struct catalog catalog;
    struct tree clean, switched; /* `clean` is the first worker's, until it builds a mutant */
    struct workspace *switched_copy;
    struct instrumented instrumented;
};

/* A worker's state. */
struct bench {
    struct tree own;
    const struct mutant *built_for;
    struct bitset built;    /* the programs of `own` that are built for that mutant */
    struct workspace *twin; /* a copy with the switched sources, for tests that build from them */
    struct view view;
    struct page page;
    struct servers servers;
};

#endif
