/* state.h: what the files that carry out a measurement share. */
#ifndef KILLRATE_RUN_STATE_H
#define KILLRATE_RUN_STATE_H

#include "corpus/changes.h"
#include "engine/engine.h"
#include "reuse/stored_cells.h"
#include "run/measure.h"
#include "run/stored_runs.h"
#include "run/test_sources.h"

/* At most one of the two is set. */
struct time_limit {
    double ms, suite_times;
};

struct run_state {
    const struct measurement *request;
    const struct runner *runner;
    struct matrix *matrix;
    struct changes changes; /* for --since */
    struct store *store;    /* may be NULL */
    struct arena *earlier_arena;
    struct matrix *earlier; /* what the store held; may be NULL */
    struct time_limit limit;
    double began_ms;
    bool fresh;

    struct engine engine;
    struct plan *plan;                 /* after the first run of the suite */
    struct code_files *code;           /* once the suite has run */
    struct test_sources *test_sources; /* once a test without a kill needs them */
    struct stored_runs stored_runs;
    struct stored_cells *stored_cells;
    bool replaces_matrix; /* the store holds this run's matrix, or may from now on */
    double next_save_ms;  /* when the whole of it is to be written again */
};

struct reuse_scope run_scope(const struct run_state *state, const struct suite *suite);
long long run_audit_cells(const struct settings *settings);
/* Opens the engine and follows the plan, storing each result as it comes. */
bool run_engine(struct run_state *state, struct error *err);
/* Brings the matrix up to date and stores it, also after a stop. */
bool run_save(struct run_state *state, struct error *err);

#endif
