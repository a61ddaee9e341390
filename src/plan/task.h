/* task.h: one piece of work for one worker, and what came of it. */
#ifndef KILLRATE_PLAN_TASK_H
#define KILLRATE_PLAN_TASK_H

#include "base/text.h"
#include "model/matrix.h"

enum task_kind {
    /* On clean code. */
    TASK_SUITE,       /* the tests together, as the project would run them */
    TASK_LONE,        /* each test alone, and traced if the runner can */
    TASK_CONTROL_RUN, /* finds the cheapest isolation at which each behaves as it does alone */
    TASK_REPEAT,      /* once more, for flakes: in forks, or together in a new process if FRESH */
    TASK_RECHECK,     /* whether tests that were red on a mutant can still pass */
    /* On a mutant. */
    TASK_CELLS,    /* without tests, it only asks whether the mutant builds */
    TASK_CONFIRM,  /* each test once more, alone */
    TASK_AUDIT,    /* one test, the reference way */
    TASK_ORDER,    /* the tests one after another, each meeting what the others left */
    TASK_SABOTAGE, /* all tests, on a file that is spoilt */
    TASK_KIND_COUNT,
};

/* Why a task runs. Each has its share of the time. */
enum purpose {
    PURPOSE_CLEAN,
    PURPOSE_VERDICT, /* cells chosen for being likely kills, or needed to show that there is none */
    PURPOSE_DRAW,    /* cells drawn uniformly, for the estimates */
    PURPOSE_DRAWN_MUTANT,
    PURPOSE_ROW,
    PURPOSE_CHECK, /* confirmation, rechecks, runs in order and sabotage */
    PURPOSE_AUDIT,
    PURPOSE_COUNT,
};

struct result {
    enum outcome outcome;
    double ms; /* for TASK_CONTROL_RUN: alone and without a trace, or 0 */
    const char *detail;
    bool given; /* by the runner, even if unknown */
    bool alone, shared_failure, tidy;
    bool searched, had_second_limit;
    bool watched;
    struct ids entered; /* if `watched`, as in struct event */
    bool confirmed; /* a hang that came again at a longer limit; for TASK_ORDER, any red result */
    /* For a red result of a test in `controls`: how it did in the same way on clean code. */
    enum outcome control;
    double control_ms;
    uint64_t fingerprint;   /* of its trace */
    enum isolation least;   /* the test's, as it ran; TASK_CONTROL_RUN may raise it */
    bool helped_by_loading; /* as in struct profile */
};

struct task {
    enum task_kind kind;
    enum purpose purpose;
    uint32_t worker;
    uint32_t mutant;  /* NOT_FOUND on clean code; for TASK_SABOTAGE, the file */
    struct ids tests; /* sorted */
    enum isolation isolation;
    uint32_t seed_step;
    bool trace;
    bool search, keeps_setup, skips_hangs; /* as in struct job */
    bool changes_file; /* its worker keeps another test file than one that it needs */
    bool crowded;      /* other workers may be running meanwhile */
    bool loads;        /* the mutant needs a load or a build of its own */
    bool hangs;        /* a timeout of the mutant has stood at the longest limit */
    bool after_reset;  /* for TASK_RECHECK */
    bool is_repeated;  /* after it met bad state, so this time its results stand */
    /* Parts of `tests`. */
    struct ids loading, controls; /* as in struct job */
    struct ids timed_out;         /* once already, so they go straight to confirmation */
    double expected_ms;
    /* For a verdict: the kills a millisecond that it promises, and where that is checked. */
    double value;
    struct correction *correction;

    /* What came of it. */
    struct result *results; /* one for each of `tests` */
    struct bytes events;    /* packed: fixtures and traces */
    const char *unbuilt;    /* why the mutant does not build, or NULL */
    /* Tests that passed in the first run, and cannot pass on clean code any more. */
    struct ids failing;
    const char *failure; /* what the runner said of the first of them; may be NULL */
    double spent_ms;
    bool stopped; /* before its end: only the results that are given count */
};

static inline bool task_is_on_mutant(const struct task *task)
{
    return task->kind >= TASK_CELLS && task->kind != TASK_SABOTAGE;
}

#endif
