/* message.h: what passes between killrate and a relay adapter. Both ways it is lines of fields that
 * tabs divide. The adapter finds its plan in the file that KILLRATE_PLAN names, and writes each
 * message to the plan's channel before it goes on, so that a hang or a crash loses none. */
#ifndef KILLRATE_RUNNERS_RELAY_MESSAGE_H
#define KILLRATE_RUNNERS_RELAY_MESSAGE_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/matrix.h"

/* What one process is to do. Files are paths from `root`. */
struct request {
    const char *root, *channel;
    const char *reply;     /* where the answer to MESSAGE_FORGET comes; NULL if none is wanted */
    struct strings tests;  /* those to run or, with `except`, to leave out */
    struct strings files;  /* the test files to load; empty for all */
    struct strings others; /* test files that need not be loaded */
    bool except;
    bool gate;      /* the command is the project's own, and its settings stand */
    bool list_only; /* name the tests, and run none */
};

enum message_kind {
    MESSAGE_LOAD,         /* `file` begins */
    MESSAGE_END,          /* and is over; without this, its process died */
    MESSAGE_TEST,         /* the plan includes `test`, at `file` and the line `number` */
    MESSAGE_LEFT_OUT,     /* for a gate: the plan excludes `test` */
    MESSAGE_UNLOADED,     /* for a gate: `file` was not loaded */
    MESSAGE_START,        /* of `test` */
    MESSAGE_PASS,         /* `test` took `number` ms; so too for the next two */
    MESSAGE_SKIP,         /* it did not run, or gave up */
    MESSAGE_FAIL,         /* with a failure, as have the next three */
    MESSAGE_HOOK,         /* set-up that `test` shares failed */
    MESSAGE_BROKEN,       /* `file` cannot be loaded */
    MESSAGE_UNATTRIBUTED, /* a failure that belongs to no one test; `file` may be empty */
    MESSAGE_FORGET,       /* the files opened so far were only indexed; it waits for a reply */
    MESSAGE_USES,         /* but `file` was loaded */
    MESSAGE_DONE,
};

struct failure {
    const char *types;  /* its class and those above, its code and its marks, divided by spaces */
    const char *text;   /* the start of its message */
    const char *origin; /* the top frame of its stack */
};

/* The fields of a line, in order. Those left out are empty. */
struct message {
    enum message_kind kind;
    const char *test, *file;
    double number; /* NAN if left out */
    struct failure failure;
};

bool request_write(const struct request *request, const char *path, struct error *err);
/* Takes the next whole message off the front of `pending`. False if there is none. */
bool message_take(struct arena *arena, struct buffer *pending, struct message *message);

/* Fail for a check that fired, timeout or memory for a limit, and else error. */
enum outcome failure_outcome(const struct failure *failure);
/* Whether a compiler refused the code, so that none of it ran. */
bool failure_is_unbuilt(const struct failure *failure);
/* One line for the user. */
const char *failure_detail(struct arena *arena, const struct failure *failure);

#endif
