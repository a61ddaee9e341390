/* relay.h: runs tests through an adapter that lives in the test runner's process, picks the tests
 * and relays what happens (message.h). Here every job gets new processes, with the mutant on disk;
 * warm.h keeps them. */
#ifndef KILLRATE_RUNNERS_RELAY_RELAY_H
#define KILLRATE_RUNNERS_RELAY_RELAY_H

#include "runners/relay/message.h"
#include "runners/runner.h"

#define RELAY_ABILITIES .isolate = true, .time = true, .trace_files = true

struct relay {
    const char *name; /* of the test runner, for errors */
    /* The packages or modules, as folders from the root. Each runs its tests in its own process. */
    struct strings parts;
    /* Completes a launch that has the part's folder and the worker's environment. */
    void (*command)(const struct relay *relay, struct arena *arena, size_t part,
                    const struct request *request, struct launch *launch);
    /* The project's file behind one that a test opened, or NULL if that could be any. Without this
     * function, each file stands for itself. */
    const char *(*source_of)(const struct relay *relay, struct arena *arena, const char *opened);
    /* The sources from which a build made the file, if that build does not hold the switch, as
     * `switched` says of the copy. May be NULL. */
    struct strings (*built_from)(const struct relay *relay, const char *opened, bool switched);
    /* Brings up to date what the part's tests load from a build, before a process starts in the
     * copy. That has the job's mutant, unless it is the switched one. May be NULL. */
    bool (*build)(const struct relay *relay, struct worker *worker, struct workspace *workspace,
                  size_t part, const struct job *job, const char **unbuilt, struct error *err);
    /* Whether the test may pass on what an earlier run left in its loaded file. May be NULL. */
    bool (*is_stateful)(struct worker *worker, const struct test *test);
    const void *context;
};

/* The innermost part that holds `file`, or else the first. */
size_t relay_part_of(const struct relay *relay, const char *file);
/* Writes the plan into `folder`, and completes `launch` for it. */
bool relay_launch(const struct relay *relay, struct arena *arena, size_t part,
                  const struct request *request, const char *folder, struct launch *launch,
                  struct error *err);

/* Reports, as `about` says, that any part of the file and of its sources may matter. */
void relay_report_use(const struct relay *relay, struct arena *arena, const struct job *job,
                      struct event about, const char *opened, bool switched);
/* Does a runner's `run`. */
bool relay_run(const struct relay *relay, struct worker *worker, const struct job *job,
               struct error *err);

#endif
