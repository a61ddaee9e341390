/* run.h: where a job's tests run, and how one of them runs in a process of its own. */
#ifndef KILLRATE_RUNNERS_NATIVE_RUN_H
#define KILLRATE_RUNNERS_NATIVE_RUN_H

#include "runners/native/state.h"

struct run {
    struct worker *worker;
    const struct job *job;
    struct native *native;
    struct native_worker *state;
    const struct tree *tree;     /* has the programs */
    struct workspace *workspace; /* where they run */
    struct arena *arena;         /* for one process */
    struct ids cases;   /* for each of the job's tests; NOT_FOUND for one that we do not know */
    uint32_t **loading; /* for each program: its visits without any test, once they are traced */
};

bool run_use_clean_build(struct run *run, struct error *err);
void run_use_switched_build(struct run *run);
/* Gives the job the result of the test at that place in the catalog. */
void run_report(const struct run *run, uint32_t place, struct event result);

/* Waits until the other workers' tests allow it. Tidying and running belong inside a turn. */
void run_begin_turn(const struct run *run, enum sharing sharing);
void run_end_turn(const struct run *run, enum sharing sharing);
/* Undoes what the tests before wrote. */
bool run_tidy(const struct run *run, struct error *err);
/* Call it in the program's turn. */
bool run_empty_temp(const struct run *run, const struct program *program, struct error *err);

/* With `names`, it runs only those tests. */
struct execution run_plan(const struct run *run, const struct program *program,
                          const struct strings *names, struct limit limit);
/* Whether its program is missing, as after a doctest failed to compile, and then the result. */
bool run_is_missing(const struct execution *execution, struct event *result);
/* On the switched build, the job's mutant is on. */
bool run_execute(const struct run *run, struct execution *execution, struct error *err);
/* Sets the execution's limits on work, from what the test did on clean code. */
void run_limit_work(const struct run *run, const struct listed_test *test,
                    struct execution *execution);
/* As an EVENT_RESULT has them. */
struct ids run_entered_functions(const struct run *run, const uint32_t *visits);
/* Runs the test at that place in the catalog, and reports its trace if the job asks for one. */
bool run_case(const struct run *run, uint32_t place, struct limit limit, struct event *result,
              struct error *err);
/* What that test gets from a process of its program that is asked for no test. */
bool run_without_tests(const struct run *run, uint32_t place, struct limit limit,
                       struct event *result, struct error *err);

#endif
