/* session.h: one process of a job, or one pass of a warm process, watched until it is done, dies or
 * overruns a limit. */
#ifndef KILLRATE_RUNNERS_RELAY_SESSION_H
#define KILLRATE_RUNNERS_RELAY_SESSION_H

#include "runners/relay/link.h"
#include "runners/relay/result_tracker.h"

struct session {
    const struct relay *relay;
    struct worker *worker;
    const struct job *job;
    size_t part;
    struct request request;        /* only its tests, files and `except` need be given */
    struct result_tracker tracker; /* with the tests expected; holds their results afterwards */
    struct watch *opens;           /* NULL unless opened files are watched */

    /* Filled in, from the tracker's arena. */
    struct process_result process;
    /* Files from the root: those opened before MESSAGE_FORGET, and the rest. */
    struct strings forgotten, opened;
    bool opens_missed;             /* some may be missing from those */
    struct strings used;           /* the files of MESSAGE_USES */
    LIST_OF(struct message) sites; /* each MESSAGE_SITES */
    /* For each test file, the time that passed outside its tests: loading and shared hooks. */
    struct map setup_places;
    LIST_OF(double) setup_ms;
    double hooks_ms; /* the part of all that which came after the last load */
};

/* How long a process may take between two tests of the job. */
struct limit session_pause_limit(const struct session *session);
/* Takes the link's messages. If the process is not done in the end, this closes the link. */
bool session_follow(struct session *session, struct link *link, struct limit pause,
                    struct error *err);
/* Starts a process in the worker's copy, follows it, and ends it. */
bool session_run(struct session *session, struct error *err);

#endif
