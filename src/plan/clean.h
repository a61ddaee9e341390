/* clean.h: what the runs on clean code have shown of each test. No I/O. */
#ifndef KILLRATE_PLAN_CLEAN_H
#define KILLRATE_PLAN_CLEAN_H

#include "plan/reach.h"
#include "plan/task.h"

/* The seed of the first run of the suite. Each repeat takes the next; lone runs and mutants have 0.
 */
enum { FIRST_SEED_STEP = 1 };

struct sample {
    enum outcome outcome;
    uint32_t seed_step;
    double ms;
    const char *detail;
    bool in_suite, traced, crowded;
};

struct profile {
    uint64_t fingerprint; /* of its trace alone */
    double alone_ms;      /* its time alone, with all of its set-up; 0 if not known */
    enum isolation least; /* the cheapest level at which it behaves as it does alone */
    enum trace_quality quality;
    /* It needs ISOLATION_COLD only since other files' loading runs some of its lines for it, as by
     * filling a cache. */
    bool helped_by_loading;
    bool doubted;     /* its trace cannot be trusted */
    bool contends;    /* it must not run beside another such test */
    bool controlled;  /* it has passed from the point where its cheap cells start */
    bool suspect;     /* it has failed from there, so it waits for its lone run and control run */
    bool checked;     /* it has had its control run, or needs none */
    bool needs_suite; /* it has failed alone, and then passed within the suite */
    enum needs needs;
    bool triaged; /* its red samples are known to be its own fault */
};

struct clean_test {
    struct profile profile;
    LIST_OF(struct sample) samples;
    double fork_setup_ms; /* the shared set-up that a fork must redo for it */
};

struct times {
    double *items;
    size_t count, capacity;
};

struct clean {
    struct matrix *matrix;
    struct abilities can;
    struct reach *reach;
    struct clean_test *tests;
    LIST_OF(struct times) fixtures;
    struct ids made_ahead; /* the fixtures that forks find made */
    struct bitset unsaved; /* tests that changed since whoever stores them cleared this */
    double first_run_ms;   /* by the clock */
    double suite_ms;       /* the same, less what went on filling caches */
    double startup_ms;     /* the part of the first run that no test accounts for */
    bool one_job;          /* tests fail beside another worker, or would share a database */
    bool uses_server, has_met_mutants, any_contends;
    const char *shared_database; /* may be NULL */
};

/* Lists in the matrix the tests of the first run's packed events, and rejects generated mutants in
 * files that turn out to hold only tests. Takes no result. */
struct clean *clean_new(struct matrix *matrix, struct abilities can, struct bitset switched,
                        struct bytes events);
/* Takes the results and fixtures of the first run. */
void clean_take_first(struct clean *clean, struct bytes events, double first_run_ms);
/* After that, if the first run was traced. */
void clean_take_first_trace(struct clean *clean, struct bytes events);
/* Takes the fixtures and traces among packed events. */
void clean_take_events(struct clean *clean, struct bytes events, enum trace_quality quality);
/* Takes all that a task on clean code gave. */
void clean_record(struct clean *clean, const struct task *task);
enum trace_quality task_trace_quality(const struct task *task);

void clean_add_sample(struct clean *clean, uint32_t test, struct sample sample);
typedef bool sample_filter(const struct sample *sample);
void clean_drop_samples(struct clean *clean, uint32_t test, sample_filter *unwanted);
size_t clean_count_samples(const struct clean *clean, uint32_t test, sample_filter *wanted);
/* For writing: marks it unsaved. */
struct profile *clean_change(struct clean *clean, uint32_t test);
/* Call it after a change to the test's samples or profile. Sets its tallies and costs in the
 * matrix. A red sample that may be our fault counts only once the test is triaged. */
void clean_sum_up(struct clean *clean, uint32_t test);

/* Whether it has a red sample that tracing, a shortcut or another worker may have caused. */
bool clean_needs_triage(const struct clean *clean, uint32_t test);
/* Whether something that outlives its process and its copy of the project may matter to it. */
bool clean_may_meet_state(const struct clean *clean, uint32_t test);
/* Whether a red result of it on clean code may be due to such state, and so needs a recheck. */
bool clean_is_watched(const struct clean *clean, uint32_t test);
bool clean_has_repeat(const struct clean *clean, uint32_t test, uint32_t seed_step);

#endif
