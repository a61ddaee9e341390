/* task.h: one job on a worker's two servers, and the requests that it makes of them. */
#ifndef KILLRATE_RUNNERS_PYTHON_TASK_H
#define KILLRATE_RUNNERS_PYTHON_TASK_H

#include "runners/python/server.h"

struct servers {
    struct server warm, cold;
    bool no_warm;   /* the loaded suite cannot be forked */
    bool searching; /* a fork of the warm server waits for the next search */
    /* The tests that a fork of the cold server still has loaded, and with which mutant. A
     * survivor's run in order often wants some of them next. */
    struct ids kept_load;
    const struct mutant *kept_mutant;
    struct map forks_ended; /* by test: how many in a row, where another test was to follow */
    size_t sharing_tries, forks_spared, unshared;
};

/* How one test is to run. */
struct test_terms {
    struct limit usual, if_first;
    double setup_ms;
    bool control;        /* it is one of the job's `controls` */
    uint32_t most_calls; /* of the project's functions, before it counts as hung; 0 for no limit */
};

/* Some of a job's tests. */
struct test_batch {
    struct strings ids, files;
    LIST_OF(struct test_terms) terms;
};

struct python_job {
    struct worker *worker;
    const struct job *job;
    struct arena *arena;
    const struct python *python;
    struct servers *servers;
    struct strings edited; /* the mutant's Python files */
    bool heavy;            /* some test has shared set-up that is worth keeping for the next */
    bool searches;         /* in a fork that stays for the next search */
    bool swaps;            /* the warm server is to swap the mutant in, if there is one */
    bool unbuilt;          /* the mutant does not compile */
    bool load_hangs;       /* confirmed at a longer limit */
};

void task_batch_add(struct arena *arena, struct test_batch *batch, const char *id, const char *file,
                    struct test_terms terms);
struct test_batch task_batch_slice(struct test_batch batch, size_t first, size_t count);

/* These start the server unless it runs. The warm one may turn out to be of no use: `no_warm`. */
bool task_need_cold(struct python_job *task, struct error *err);
bool task_need_warm(struct python_job *task, struct error *err);

/* Asks the cold server to "load", "check" or "leave". */
bool task_request_early(struct python_job *task, const char *op, struct load load,
                        struct request *request, struct error *err);
/* Runs tests at a late point: in one fork, or with `here` in the process itself. */
bool task_request_run(struct python_job *task, struct server *server, struct test_batch batch,
                      bool here, struct request *request, struct error *err);
/* Runs the batch's one test as a search, if the mutant can be swapped in and out. */
bool task_search(struct python_job *task, struct test_batch batch, struct request *request,
                 struct error *err);
/* Call it before any other request to the warm server. */
bool task_end_search(struct python_job *task, struct error *err);
/* Runs all of the batch in forks: one for as many tests as leave no trace, or one each. */
bool task_run_forks(struct python_job *task, struct server *server, struct test_batch batch,
                    struct request *last, struct error *err);

#endif
