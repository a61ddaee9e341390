/* result_tracker.h: turns one process's messages, and the way it ended, into results. No I/O. */
#ifndef KILLRATE_RUNNERS_RELAY_RESULT_TRACKER_H
#define KILLRATE_RUNNERS_RELAY_RESULT_TRACKER_H

#include "runners/relay/message.h"

struct entry {
    const char *test, *file;
    uint32_t line;
    double limit_ms, first_limit_ms; /* the second holds if it is the first to start */
    enum outcome outcome;
    double ms;
    const char *detail;
    bool running, alone, shared_failure;
    bool unvisited; /* it passed, and the mutant's site did not run */
};

/* Start from all zero but for `arena`, `whole_suite` and `limit_ms`. */
struct result_tracker {
    struct arena *arena;
    bool whole_suite; /* tests that the messages name are added, and no result is withdrawn */
    double limit_ms;  /* for a test that is added so */

    LIST_OF(struct entry) entries;
    struct map places;
    size_t started, running;
    double running_limit_ms; /* the time that the tests now running may take */
    const char *file;        /* the last one heard of; NULL before any */
    bool file_open;          /* it has not ended */
    bool done;               /* the adapter said that it is */
    unsigned marks;          /* of that message */
    bool died;               /* a process below the adapter's did, before its time */
    const char *unbuilt;     /* why a compiler refused the code, or NULL */
    struct message broken;   /* the first file that did not load; its `file` is NULL if all did */
    LIST_OF(struct message) unattributed_failures;
};

struct entry *tracker_expect(struct result_tracker *tracker, const char *test, const char *file,
                             double limit_ms);
/* NULL if the test is not expected. */
struct entry *tracker_find(const struct result_tracker *tracker, const char *test);
void tracker_take(struct result_tracker *tracker, const struct message *message);
/* The process hung or died. That is the result of the test that is to blame. Where that cannot be
 * told, results are withdrawn, so that those tests get run alone. */
void tracker_cut_short(struct result_tracker *tracker, enum outcome outcome, const char *detail);
/* Call it last: gives out the failures that belong to no one test. */
void tracker_settle(struct result_tracker *tracker);

#endif
