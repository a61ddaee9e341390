/* message.h: what passes between killrate and a relay adapter. Both ways it is lines of fields that
 * tabs divide. The adapter finds its plan in the file that KILLRATE_PLAN names, and writes each
 * message to the plan's channel before it goes on, so that a hang or a crash loses none.
 *
 * A warm process runs the switched build, and lives on. It says MESSAGE_DONE once it has started,
 * and after each pass. Then it waits for a byte on `reply`, and reads the next pass from the file
 * `pass`. */
#ifndef KILLRATE_RUNNERS_RELAY_MESSAGE_H
#define KILLRATE_RUNNERS_RELAY_MESSAGE_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/matrix.h"

/* What one process is to do. Files are paths from `root`. */
struct request {
    const char *root, *channel;
    const char *reply; /* where the answer to MESSAGE_FORGET comes; NULL if none is wanted */
    const char *pass;  /* NULL unless the process is to be warm */
    /* For a warm process: the tests' TMPDIR, and the root of a copy that has the clean code. */
    const char *temp, *clean_root;
    size_t configuration;  /* and which of each file's to run it in; see MARK_MORE */
    const char *cache;     /* a folder that lasts from one process to the next; may be NULL */
    struct strings tests;  /* those to run or, with `except`, to leave out */
    struct strings files;  /* the test files to load; empty for all */
    struct strings others; /* test files that need not be loaded */
    bool except;
    bool gate;      /* the command is the project's own, and its settings stand */
    bool list_only; /* name the tests, and run none */
};

struct pass_test {
    const char *id;
    double cpu_ms, wall_ms; /* past the first, a loop or a wait for nothing is a timeout */
};

/* What a warm process is to do next: run some tests of one file, in their order. */
struct pass_request {
    const char *file;
    LIST_OF(struct pass_test) tests;
    uint32_t mutant, counter; /* the one to turn on; NOT_FOUND for none */
    uint32_t file_counter;    /* of the mutant's file */
    /* A test that makes this many visits, and `visit_times` those of its last pass, is a timeout.
     * 0 for no such limit. */
    uint32_t most_visits, visit_times;
    double pause_cpu_ms; /* the limit outside the tests */
    bool fresh;          /* load the file and the project's code anew, even if they are loaded */
    bool same;           /* a load that ran this mutant will do */
    bool restart;        /* a load must have all the isolation that the runner gives a file */
    bool trace;          /* send MESSAGE_SITES */
    bool ordered;        /* each test is to meet what the earlier ones left */
    bool watched;        /* send MESSAGE_USES, and MESSAGE_FORGET between the load and the tests */
    /* Run nothing, but say MESSAGE_BROKEN if the type checker refuses this text for `file`. */
    const char *check;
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
    /* The counters in its words were visited by `test`, or by set-up that it shares if `number` is
     * 1. Without a test, by the loading of `file`; without that too, by the start of the process.
     */
    MESSAGE_SITES,
    MESSAGE_DONE, /* from a warm process, with words for `enum pass_mark` */
};

enum pass_mark {
    MARK_UNVISITED = 1 << 0, /* on MESSAGE_PASS: the mutant's site did not run as in a new load */
    MARK_STALE = 1 << 1,     /* code of an earlier load ran in place of this one's */
    MARK_CHANGED = 1 << 2,   /* the tests changed a variable of some switched file */
    MARK_CHANGED_HERE = 1 << 3, /* of the mutant's file */
    MARK_SPAWNED = 1 << 4,      /* they started a process or a thread */
    MARK_HOLDS = 1 << 5,        /* the process holds what another may need, such as a port */
    MARK_SPENT = 1 << 6,        /* it ran nothing: the pass needs a new process */
    MARK_REFUSED = 1 << 7, /* it ran nothing: the file, or at the start any, cannot be run warm */
    MARK_TYPED = 1 << 8,   /* at the start: the tests' own run checks types */
    /* The runner runs the file in a further configuration too, as with Jest's `projects`. */
    MARK_MORE = 1 << 9,
    MARK_FIRST = 1 << 10, /* nothing was loaded before its load, so a restart would gain nothing */
    MARK_CHANGED_BEFORE = 1 << 11, /* an earlier pass on this mutant had MARK_CHANGED_HERE */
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
    double number;          /* NAN if left out */
    struct failure failure; /* a message without one may have words in place of its types */
};

bool request_write(const struct request *request, const char *path, struct error *err);
/* Adds the pass to `text`. An empty line ends it. */
void pass_request_write(const struct pass_request *request, struct buffer *text);
/* Takes the next whole message off the front of `rest`. False if there is none. */
bool message_take(struct arena *arena, struct bytes *rest, struct message *message);

/* The bits of `enum pass_mark` among its words. */
unsigned message_marks(const struct message *message);

/* Whether a warm process itself stopped the code, at a limit or as it was about to exit. */
bool failure_is_stop(const struct failure *failure);
/* Fail for a check that fired, timeout or memory for a limit, and else error. */
enum outcome failure_outcome(const struct failure *failure);
/* Whether a compiler refused the code, so that none of it ran. */
bool failure_is_unbuilt(const struct failure *failure);
/* One line for the user. */
const char *failure_detail(struct arena *arena, const struct failure *failure);

#endif
