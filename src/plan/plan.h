/* plan.h: what to run next. No I/O, no clock and no threads: one caller at a time asks for tasks,
 * and hands back what came of them. docs/architecture.md describes the stages. */
#ifndef KILLRATE_PLAN_PLAN_H
#define KILLRATE_PLAN_PLAN_H

#include "base/error.h"
#include "plan/clean.h"

/* What --quick may spend, in plain runs of the suite. */
enum { QUICK_SUITE_TIMES = 10 };

/* What `admit` asks. */
struct admission_goal {
    struct ids judged, added;        /* the second, the new tests, is a part of the first */
    uint32_t runs;                   /* clean runs of each new test */
    struct bitset changed;           /* the mutants on changed lines */
    struct bitset reached_elsewhere; /* mutants that tests which were not loaded may reach */
    bool is_whole_suite;
    bool has_stored_ranking; /* to rank the new tests in */
    double budget_ms;        /* for all workers together. The verdicts may take longer */
};

struct plan_goal {
    bool quick;        /* stop once each test has a verdict and a rough rate, or at the budget */
    bool reference;    /* every test meets every mutant, in a fresh process */
    bool clean_first;  /* make all clean runs before any cell, so that stored cells are found */
    bool only_traces;  /* stop once every test has its exact trace */
    double limit_ms;   /* when the caller will stop the run, by the clock; 0 for never */
    double spent_ms;   /* so far, beside the first run of the suite */
    double prepare_ms; /* what the builds took, whether or not that counts as spent */
    double build_ms;   /* what a mutant on disk is expected to need for its own */
    /* The first run's CPU over its time by the clock; 0 if the budget goes by the clock alone. */
    double cpu_share;
    double own_command_ms; /* stands for a run of the suite in the budget, if it is more */
    long long audit_cells; /* negative for a share of the time */
    uint32_t repeats, jobs;
    uint64_t seed;
    struct bitset switched;       /* the mutants that need no build of their own */
    const struct bitset *changed; /* for --since, the mutants on changed lines; else NULL */
    const struct admission_goal *admission; /* may be NULL */
    const struct ids *keep; /* run only the cells that decide what this list loses; or NULL */
};

enum plan_answer {
    PLAN_TASK,
    PLAN_WAIT, /* for a task that is under way */
    /* These three come with no task under way. Do the step, and call plan_resume. */
    PLAN_REUSE,  /* fill the rows with stored cells, and mark those rows `reused` */
    PLAN_TRIAGE, /* explain the red samples of the tests for which clean_needs_triage holds */
    PLAN_RESET,  /* put back the state outside the tests' processes */
    PLAN_DONE,
};

struct plan;

/* Lives in the matrix's arena, and writes to the matrix. */
struct plan *plan_new(struct clean *clean, struct plan_goal goal);
/* The task's lists come from `arena`, and must last until it is recorded. A worker
 * must ask again straight after it has had a task recorded. */
enum plan_answer plan_next(struct plan *plan, uint32_t worker, struct arena *arena,
                           struct task *task);
/* Every task that was given out must come back, also one that was stopped. */
void plan_record(struct plan *plan, const struct task *task);
/* For work between tasks, such as planning and storing. It counts against the budget. */
void plan_spend(struct plan *plan, double ms);
/* The CPU of all processes since the plan was made. With a `cpu_share`, a quick run then gets back
 * the time that its tasks have waited beyond what the suite does, as for a mutant that sleeps. */
void plan_note_cpu(struct plan *plan, double cpu_ms);
void plan_resume(struct plan *plan, double spent_ms);
/* After a failure of the machine: drops the cells since the first red one that may be due to it. */
void plan_drop_unchecked(struct plan *plan);

/* Whether all clean runs are made, so that reach is exact and stability known. */
bool plan_is_exact(const struct plan *plan);
/* Whether any mutant has a result. */
bool plan_has_results(const struct plan *plan);
/* The mutants whose rows changed since the last call. */
struct ids plan_take_unsaved(struct arena *arena, struct plan *plan);
/* What the user should be told since the last call. */
struct strings plan_take_notes(struct plan *plan);
struct strings plan_take_warnings(struct plan *plan);

struct plan_status {
    const char *label; /* may be NULL */
    size_t done, total;
    double left_ms; /* by the clock; NAN if not known */
};

struct plan_status plan_status(const struct plan *plan);
/* Brings all that the matrix says of reach, of each test's evidence and of the run up to date. */
void plan_sum_up(struct plan *plan);
/* The mutants that belong in this run's matrix: all, but for --since. */
struct ids plan_chosen(struct arena *arena, const struct plan *plan);
/* Fails if the plan ended since tests kept failing on clean code. */
bool plan_check_state(const struct plan *plan, struct error *err);
/* Fails if the tests see none of the mutated files. */
bool plan_check_files_seen(const struct plan *plan, struct error *err);

#endif
