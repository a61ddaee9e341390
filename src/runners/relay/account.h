/* account.h: turns one process's messages, and the way it ended, into results. No I/O. */
#ifndef KILLRATE_RUNNERS_RELAY_ACCOUNT_H
#define KILLRATE_RUNNERS_RELAY_ACCOUNT_H

#include "runners/relay/message.h"

struct entry {
    const char *test, *file;
    uint32_t line;
    double limit_ms;
    enum outcome outcome;
    double ms;
    const char *detail;
    bool running, alone, patient, shared_failure;
};

/* Start from all zero but for `arena`, `whole_suite`, `limit_ms` and `lone_factor`. */
struct account {
    struct arena *arena;
    bool whole_suite;   /* tests that the messages name are added, and no result is withdrawn */
    double limit_ms;    /* for a test that is added so */
    double lone_factor; /* on the limit of the first test to start; 0 for none */

    LIST_OF(struct entry) entries;
    struct map places;
    size_t started, running;
    const char *file;      /* the last one heard of; NULL before any */
    bool file_open;        /* it has not ended */
    bool done;             /* the adapter said that it is */
    bool died;             /* a process below the adapter's did, before its time */
    const char *unbuilt;   /* why a compiler refused the code, or NULL */
    struct message broken; /* the first file that did not load; its `file` is NULL if all did */
    LIST_OF(struct message) troubles;
};

struct entry *account_expect(struct account *account, const char *test, const char *file,
                             double limit_ms);
/* NULL if the test is not expected. */
struct entry *account_find(const struct account *account, const char *test);
void account_take(struct account *account, const struct message *message);
/* The time that the tests now running may take; 0 if there are none. */
double account_limit_ms(const struct account *account);
/* The process hung or died. That is the result of the test that is to blame. Where that cannot be
 * told, results are withdrawn, so that those tests get run alone. */
void account_cut_short(struct account *account, enum outcome outcome, const char *detail);
/* Call it last: gives out the failures that belong to no one test. */
void account_settle(struct account *account);

#endif
