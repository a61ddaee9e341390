/* runner.h: the seam between the engine and a way of running tests. Each runner_NAME.c defines
 * `runner_NAME`, and the build lists them in `runners`. A runner reports; the engine judges.
 *
 *   detect, start, prepare            once, on the main thread
 *   open, run, run, ..., close        for each worker, on its own thread
 *   stop                              once
 */
#ifndef KILLRATE_RUNNERS_RUNNER_H
#define KILLRATE_RUNNERS_RUNNER_H

#include "analysis/matrix.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/settings.h"
#include "engine/workspace.h"

struct abilities {
    bool isolate; /* it can run one test by itself; else every job runs the whole suite */
    bool time;    /* results have `ms` */
    /* What a traced job reports. With none of these, every test runs on every mutant. */
    bool trace_files; /* EVENT_LOADS and EVENT_USES */
    bool trace_lines; /* EVENT_LINES too */
    bool trace_sites; /* EVENT_SITES, for switched mutants */
    /* Its isolation levels short of FRESH can change what a test does. The engine then checks each
     * level against a traced job on clean code, and gives each test the first that holds. */
    bool shortcuts;
    bool meter_cpu;   /* `cpu_ms` binds only the test itself, in a process that has loaded it */
    bool check_build; /* a job without tests is a cheap way to learn whether a mutant builds */
};

static inline bool abilities_trace(const struct abilities *can)
{
    return can->trace_files || can->trace_lines || can->trace_sites;
}

/* What all workers share. Workers only read it. */
struct suite {
    struct arena *arena; /* main thread only */
    const struct project *project;
    const struct settings *settings; /* `passed` holds the user's arguments for the runner */
    struct progress *progress;
    const struct scratch *scratch; /* has no copy of the project when only `gate` is called */
    struct matrix *matrix;         /* NULL when only `gate` is called */
    bool reference;                /* only FRESH jobs will put mutants to the tests */
    size_t memory_mb;              /* cap for a process that runs tests; 0 for none */
    struct abilities can;          /* set by `start` */
    struct bitset switched;        /* set by `prepare`: mutants that need not be on disk */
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

enum event_kind {
    EVENT_TEST,    /* the suite has `test`, at `file` and `line` if known */
    EVENT_RESULT,  /* `test` ended with `outcome`; unknown says that asking again is no use */
    EVENT_FIXTURE, /* `test` needs the shared set-up `name`, which took `ms` */
    EVENT_UNBUILT, /* the mutant does not build; `detail` says why */
    /* The rest come from traced jobs. Each is about `test`; without one, about the loading of the
     * tests in the file `group`; without that too, about the loading of every test. */
    EVENT_LINES,    /* it executed the lines `numbers` of `file` */
    EVENT_SITES,    /* it executed the sites of the mutants `numbers` */
    EVENT_LOADS,    /* it loaded `file`, and its lines or sites tell which parts matter */
    EVENT_USES,     /* any part of `file` may matter to it; with no file, of any file */
    EVENT_SPAWNS,   /* it started a process */
    EVENT_CONTENDS, /* it took something that workers share, such as a fixed port */
    EVENT_READS,    /* of all constants it may have read those in `name`, which are divided by
                       spaces; with no name, or if it loads files and never says, any */
};

/* Everything is borrowed for the length of the call. Files are paths from the project's root. */
struct event {
    enum event_kind kind;
    uint32_t line;
    const char *test, *group, *file, *name;
    double ms; /* the test's own time, without shared set-up; NAN if not known */
    enum outcome outcome;
    bool test_code;      /* EVENT_TEST: `file` holds only tests, so it must not be mutated */
    bool alone;          /* no other test had run in its process */
    bool patient;        /* it had the job's `lone_factor` */
    bool shared_failure; /* what failed was set-up that it shares with other tests */
    const char *detail;  /* a line on why it failed; may be NULL */
    struct ids numbers;
};

/* Past either, the test is a timeout. A runner that cannot measure CPU time uses only `wall_ms`. */
struct limit {
    double cpu_ms, wall_ms;
};

struct job {
    const struct mutant *mutant; /* NULL for clean code */
    uint32_t mutant_place;       /* NOT_FOUND for one that is not in the matrix */
    bool switched; /* turn it on by its switch; otherwise it is on disk, and may need a build */
    struct ids loading; /* the suite's tests whose loading may run its site, before they start */
    /* Run the suite as the project would, in one go, and report each EVENT_TEST and EVENT_FIXTURE.
     * The mutant is NULL, and `tests` is empty on the first such job. */
    bool whole_suite;
    struct ids tests; /* places in the matrix, sorted */
    enum isolation isolation;
    bool trace;
    uint32_t seed;              /* for hashing and random data in the tests */
    const struct limit *limits; /* one for each of `tests` */
    /* A runner may multiply by this the limits of a test that is the first in its process. A
     * timeout of that test may then need no second run. */
    double lone_factor;
    struct limit startup;  /* for starting a process and loading tests; alone if no `tests` */
    struct limit unlisted; /* for each test of the first whole-suite job */
    void (*take)(void *context, const struct event *event);
    void *context;
};

static inline void job_report(const struct job *job, struct event event)
{
    job->take(job->context, &event);
}

static inline struct limit limit_times(struct limit limit, double factor)
{
    return (struct limit){ factor * limit.cpu_ms, factor * limit.wall_ms };
}

/* The limit for one process that runs all of the job. */
double job_wall_ms(const struct job *job);

/* What `killrate gate` asks for. */
struct selection {
    struct strings tests;
    bool except;    /* run all but `tests`, some of which may no longer exist; else only them */
    bool list_only; /* run nothing, and print nothing */
};

struct gate_result {
    struct strings tests; /* those that ran, or would */
    bool green;           /* none failed, and the suite loaded */
};

struct runner {
    const char *name;
    const char *languages; /* whose code it tests, divided by '|'; NULL for any */
    const struct option *options;
    int precedence; /* where several detect a project, the highest wins */
    bool (*detect)(const struct project *project, const struct settings *settings);
    /* Finds its tools, and sets `can`. */
    bool (*start)(struct suite *suite, struct error *err);
    /* May be NULL. Sees the mutants before any job, in the first worker's copy: adds to `switched`,
     * and calls mutant_reject on those that it finds cannot build. */
    bool (*prepare)(struct suite *suite, struct worker *first, struct error *err);
    bool (*open)(struct worker *worker, struct error *err); /* may be NULL */
    /* Reports a result for as many of the job's tests as it can. It may stop early, as after a
     * crash: the engine cleans the copy and asks again for the rest, and a test that gets no result
     * even alone is unknown. Results of other tests are ignored. A failing test is no error; a
     * clean build that fails, or a suite that cannot be loaded on clean code, is. */
    bool (*run)(struct worker *worker, const struct job *job, struct error *err);
    void (*close)(struct worker *worker); /* may be NULL; also called if `open` failed */
    void (*stop)(struct suite *suite);    /* may be NULL; also called if `start` failed */
    /* After `start`: runs tests in the user's own tree with their usual output, never retrying. */
    bool (*gate)(struct suite *suite, const struct selection *selection, struct gate_result *result,
                 struct error *err);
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
