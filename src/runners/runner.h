/* runner.h: the seam between the engine and a way of running tests. Each runner_NAME.c defines
 * `runner_NAME`, and the build lists them in `runners`. A runner reports; the engine judges.
 *
 *   detect, start, prepare     once, on the main thread
 *   open                       for each worker in turn, on the main thread
 *   run, run, ...              on each worker's own thread
 *   reset                      on the main thread, between jobs
 *   close, stop                on the main thread: the first for each worker, the second once
 */
#ifndef KILLRATE_RUNNERS_RUNNER_H
#define KILLRATE_RUNNERS_RUNNER_H

#include "base/process.h"
#include "base/progress.h"
#include "base/settings.h"
#include "model/abilities.h"
#include "model/event.h"
#include "switch/last_build.h"
#include "workspace/workspace.h"

/* The part of the suite that `admit` does without. It is set before `prepare`. A runner reports
 * none of these tests, and saves what it can of building and loading their files. */
struct skipped {
    struct strings files, tests;
    struct map ids; /* of `tests` */
};

/* What all workers share. Workers only read it. */
struct suite {
    struct arena *arena; /* main thread only */
    const struct project *project;
    const struct settings *settings; /* `passed` holds the user's arguments for the runner */
    struct progress *progress;
    const struct temp_root *temp_root; /* has no copy of the project when only `gate` is called */
    struct matrix *matrix;             /* NULL when only `gate` is called */
    struct skipped skipped;
    bool reference;                      /* only FRESH jobs will put mutants to the tests */
    size_t memory_mb;                    /* cap for a process that runs tests; 0 for none */
    struct abilities can;                /* set by `start`; `prepare` may add to it */
    struct bitset switched;              /* the engine's copy of what `prepare` found */
    const struct ids *unlinked;          /* as in struct reuse_scope; `prepare` may set it */
    struct last_build_source last_build; /* only for `prepare` */
    uint64_t environment; /* set by `start`: a hash of its tools and packages; 0 if unknown */
    void *state;          /* the runner's own */
};

struct worker {
    struct suite *suite;
    size_t index;
    struct arena *arena;   /* lasts as long as the matrix */
    struct arena *scratch; /* may be reset once `run` returns */
    struct workspace *workspace;
    void *state; /* the runner's own */
};

/* Past either, the test is a timeout. A runner that cannot measure CPU time uses only `wall_ms`. */
struct limit {
    double cpu_ms, wall_ms;
};

/* JOB_DISCOVER comes once, and ends before any other job begins. Other jobs come in any order and
 * on any worker: one on clean code may follow one on a mutant, or run beside it. */
enum job_kind {
    JOB_DISCOVER, /* run the suite as the project would; report each EVENT_TEST and EVENT_FIXTURE */
    JOB_SUITE,    /* the same for `tests`, which may be a part of the suite */
    JOB_TESTS,    /* run `tests` at `isolation` */
    JOB_BUILD,    /* only tell whether the mutant builds */
};

struct job {
    enum job_kind kind;
    const struct mutant *mutant; /* NULL for clean code; no other mutant ever has its address */
    uint32_t mutant_index;       /* NOT_FOUND for one that is not in the matrix */
    bool switched; /* turn it on by its switch; otherwise it is on disk, and may need a build */
    struct ids loading; /* the tests whose loading may run its site, before they start */
    struct ids readers; /* those to which any part of the mutant's file may matter (EVENT_USES) */
    struct ids tests;   /* indexes in the matrix, sorted */
    /* Tests that have not been seen to pass in this way. If the runner can cheaply take the mutant
     * out again after a red result of one, it runs that one once more, and reports EVENT_CONTROL.
     */
    struct ids controls;
    /* Only a kill of its one test matters. The runner may then use a process that has had other
     * tests and mutants, and marks the result `searched`. It reports EVENT_CONTROL only if the test
     * failed, passed without the mutant, and failed again with it. */
    bool search;
    /* The set-up that its test shares does not run the mutant, and may stay for the next search. */
    bool keeps_setup;
    bool skips_hangs; /* a timeout will not be recorded, so it needs no check */
    /* A test that does far more work than on clean code may be ended as a timeout. The engine then
     * confirms the hang at the longest limit. */
    bool may_count_work;
    enum isolation isolation;
    bool in_order; /* each test is to meet what the earlier ones left, as in a run of the suite */
    bool trace;
    uint32_t seed; /* for hashing and random data in the tests */
    /* One for each of `tests`. A test that is the first in its process gets the second kind. */
    const struct limit *limits, *limits_if_first;
    struct limit startup;  /* for starting a process and loading tests; alone if no `tests` */
    struct limit unlisted; /* for a test that is not in `tests`: --timeout, or else a long one */
    void (*take)(void *context, const struct event *event);
    void *context;
};

static inline bool suite_skips(const struct suite *suite, const char *test)
{
    return map_get(&suite->skipped.ids, test) != NOT_FOUND;
}

static inline bool job_is_suite(const struct job *job)
{
    return job->kind <= JOB_SUITE;
}

static inline void job_report(const struct job *job, struct event event)
{
    job->take(job->context, &event);
}

static inline struct limit limit_times(struct limit limit, double factor)
{
    return (struct limit){ factor * limit.cpu_ms, factor * limit.wall_ms };
}

/* The longest limit of any of its tests; `unlisted` if it has none. */
struct limit job_longest_limit(const struct job *job);

/* The outcome of a test with two results: the first red one stands, a pass outweighs a skip, and
 * either outweighs an unknown. */
enum outcome outcome_merge(enum outcome first, enum outcome second);

/* What `prepare` learnt about the mutants. It starts as all zero, and lives in the suite's arena.
 */
struct prepared {
    struct ids switched;     /* those that need not be on disk */
    double build_ms;         /* about what a worker's first build for one on disk takes */
    const char **rejections; /* NULL, or for each mutant: why it cannot be measured, or NULL */
};

enum gate_aim {
    GATE_RUN,     /* with the command's usual output */
    GATE_LIST,    /* name the tests, run none, and print nothing */
    GATE_COMPARE, /* the same in a copy, where tests may run if only that shows which they are */
};

struct gate_request {
    enum gate_aim aim;
    struct strings left_out;   /* sorted; some may match no test */
    struct strings idle_files; /* test files that need not be loaded, from the root */
    struct strings sought;     /* for a copy, if known: the ids of the tests in all other files */
};

/* It starts as green and empty. The lists may have repeats. */
struct gate_result {
    struct strings tests;    /* those that ran, or would; also any that could not be left out */
    struct strings left_out; /* those of the request that the suite has, and that did not run */
    struct strings unloaded; /* those of its idle files that were not loaded */
    struct strings failed;   /* as far as the command says */
    bool green;              /* the command succeeded */
    bool cut_short;          /* a process ended before its tests did */
    bool unseen;             /* the command told nothing of its tests */
};

struct runner {
    const char *name;
    const char *languages; /* whose code it tests, divided by '|'; NULL for any */
    const void *tool;      /* for a family of runners: what sets this one apart */
    const struct option *options;
    int precedence; /* where several detect a project, the highest wins */
    bool imitates;  /* it measures with a command of its own making, which may find other tests */
    bool caches_by_path; /* its compiler's cache serves only sources that lie where they did */
    bool may_skip;       /* it honours the suite's `skipped` */
    double folder_ms;    /* about what it takes to link a folder's tests, if it does that singly */
    bool (*detect)(const struct runner *self, const struct project *project,
                   const struct settings *settings);
    /* Finds its tools, and sets `can`. */
    bool (*start)(const struct runner *self, struct suite *suite, struct error *err);
    /* May be NULL. Sees the mutants before any job, and may use the first worker's copy. */
    bool (*prepare)(struct suite *suite, struct worker *first, struct prepared *prepared,
                    struct error *err);
    bool (*open)(struct worker *worker, struct error *err); /* may be NULL */
    /* Reports a result for as many of the job's tests as it can. It may stop early, as after a
     * crash: the engine cleans the copy and asks again for the rest, and a test that gets no result
     * even alone is unknown. Results of other tests are ignored. A failing test is no error; a
     * clean build that fails, or a suite that cannot be loaded on clean code, is. */
    bool (*run)(struct worker *worker, const struct job *job, struct error *err);
    /* May be NULL. Tears down the set-up that a search has kept, since no job may come for long. */
    void (*release)(struct worker *worker);
    /* May be NULL. Ends the processes that it keeps between jobs, so that they set up anew. */
    void (*reset)(struct worker *worker);
    void (*close)(struct worker *worker); /* may be NULL; also called if `open` failed */
    void (*stop)(struct suite *suite);    /* may be NULL; also called if `start` failed */
    /* After `start`: runs the project's own test command in its own tree, less some tests. */
    bool (*gate)(struct suite *suite, const struct gate_request *request,
                 struct gate_result *result, struct error *err);
    /* For the runners that `draft` takes, and without `start`: the program that runs the tests,
     * then the folders that it reads. */
    bool (*list_tools)(struct suite *suite, struct strings *paths, struct error *err);
};

/* Ends with NULL. */
extern const struct runner *const runners[];

/* Declares --runner and every runner's options. */
void runners_declare(struct arena *arena, struct settings *settings);
/* The runner that --runner names, or else the one that detects the project. */
bool runner_choose(const struct project *project, const struct settings *settings,
                   const struct runner **runner, struct error *err);
/* A launch in the worker's copy with its environment, and no arguments yet. */
struct launch worker_launch(const struct worker *worker);

#endif
