/* trial.h: puts some tests to one mutant, or to clean code, until each has what result it can get.
 */
#ifndef KILLRATE_ENGINE_TRIAL_H
#define KILLRATE_ENGINE_TRIAL_H

#include "engine/engine.h"

/* How long a test may take. */
enum limit_tier {
    LIMIT_CLEAN,   /* its time is not known yet */
    LIMIT_SEARCH,  /* a timeout in a search counts for nothing, so a false one does no harm */
    LIMIT_FIRST,   /* tight, since a hang is paid for once per test */
    LIMIT_SECOND,  /* twice that: confirms a timeout in a row whose hang is established */
    LIMIT_LONGEST, /* a timeout at this limit stands by itself */
};

struct trial {
    const struct mutant *mutant;  /* NULL for clean code */
    struct ids tests;             /* sorted */
    struct ids loading, controls; /* as in struct job */
    enum isolation isolation;
    enum limit_tier limit_tier;
    uint32_t seed_step; /* 0 for the one seed of all mutant cells */
    bool whole_suite, trace, search, keeps_setup, skips_hangs, in_order;
    bool hang_stood; /* a timeout of the mutant has, at the longest limit */
    bool is_control; /* on clean code, but beside mutants */
    /* Sees every event too; may be NULL. */
    void (*observe)(void *context, const struct event *event);
    void *context;

    /* Filled in, from the worker's scratch arena. */
    struct result *results; /* one for each of `tests`; unknown where none came */
    const char *unbuilt;    /* why the mutant does not build, or NULL */
};

bool trial_run(struct engine *engine, struct worker *worker, struct trial *trial,
               struct error *err);
/* Gives the task's test at `index` a new result on the task's mutant, by itself, at `isolation` or
 * the higher level that the test needs. If it fails, the old result stays. */
bool trial_alone(struct engine *engine, struct worker *worker, struct task *task, size_t index,
                 enum isolation isolation, enum limit_tier limit_tier, struct error *err);
/* The cheapest level at which the test may meet the task's mutant. */
enum isolation trial_least(struct engine *engine, const struct task *task, uint32_t test);
/* A copy, since other workers may be adding to it. */
struct profile trial_profile(struct engine *engine, uint32_t test);

#endif
