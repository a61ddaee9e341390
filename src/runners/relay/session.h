/* session.h: one process of a job, watched until it is done, dies or overruns a limit. */
#ifndef KILLRATE_RUNNERS_RELAY_SESSION_H
#define KILLRATE_RUNNERS_RELAY_SESSION_H

#include "runners/relay/relay.h"
#include "runners/relay/result_tracker.h"

struct session {
    const struct relay *relay;
    struct worker *worker;
    const struct job *job;
    size_t part;
    struct request request;        /* only its tests, files and `except` need be given */
    struct result_tracker tracker; /* with the tests expected; holds their results afterwards */

    /* Filled in, from the tracker's arena. */
    struct process_result process;
    struct strings opened; /* in a traced job: the files, from the root */
    bool opened_whole;     /* none is missing from those */
    /* For each test file, the time that passed outside its tests: loading and shared hooks. */
    struct map setup_places;
    LIST_OF(double) setup_ms;
};

bool session_run(struct session *session, struct error *err);

#endif
