/* relay.h: runs tests through an adapter that lives in the test runner's process, picks the tests
 * and relays what happens (message.h). Every job gets new processes, with the mutant on disk. */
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
    const void *context;
};

/* The innermost part that holds `file`, or else the first. */
size_t relay_part_of(const struct relay *relay, const char *file);
/* Writes the plan into `folder`, and completes `launch` for it. */
bool relay_launch(const struct relay *relay, struct arena *arena, size_t part,
                  const struct request *request, const char *folder, struct launch *launch,
                  struct error *err);

/* Does a runner's `run`. */
bool relay_run(const struct relay *relay, struct worker *worker, const struct job *job,
               struct error *err);

#endif
