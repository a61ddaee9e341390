/* event.h: what a runner reports while it runs tests. */
#ifndef KILLRATE_MODEL_EVENT_H
#define KILLRATE_MODEL_EVENT_H

#include "base/buffer.h"
#include "model/matrix.h"

enum event_kind {
    EVENT_TEST,    /* the suite has `test`, at `file` and `line` if known; `name` is its `names` */
    EVENT_RESULT,  /* `test` ended with `outcome`; unknown says that asking again is no use */
    EVENT_FIXTURE, /* `test` needs the shared set-up `name`, which took `ms` */
    EVENT_UNBUILT, /* the mutant does not build; `detail` says why */
    EVENT_COLD_START, /* `ms` of the job went on filling caches that the project's own runs find
                         full */
    EVENT_CONTROL,    /* `test` was red, and then passed in the same process without the mutant */
    EVENT_SERVER,     /* the suite uses one; `name` is a database that all workers would share */
    EVENT_SHIFTS,     /* the id `test` names another test under another seed */
    /* The rest come from traced jobs. Each is about `test`; without one, about the loading of the
     * tests in the file `group`; without that too, about the loading of every test. */
    EVENT_LINES,    /* it executed the lines `numbers` of `file` */
    EVENT_SITES,    /* it executed the sites of the mutants `numbers` */
    EVENT_LOADS,    /* it loaded `file`, and its lines or sites tell which parts matter */
    EVENT_USES,     /* any part of `file` may matter to it; with no file, of any file */
    EVENT_SPAWNS,   /* it started a process */
    EVENT_IDLE,     /* its body ran no check, and no code outside its own file */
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
    bool weak;      /* EVENT_TEST: as in struct test */
    bool test_code; /* EVENT_TEST: `file` holds only tests, so it must not be mutated */
    bool in_setup;  /* EVENT_LINES: only its fixtures executed them, and not its body */
    /* EVENT_LINES, EVENT_SITES: set-up that it shares executed them. EVENT_FIXTURE: shortcuts find
     * it made. */
    bool inherited;
    bool searched; /* the job was taken as a search */
    bool alone;    /* no other test had run in its process */
    /* It was not alone, yet had its limit from `limits_if_first`, or a limit of work. */
    bool long_limit;
    bool tidy;           /* it is known to have left nothing behind for the next test */
    bool shared_failure; /* what failed was set-up that it shares with other tests */
    /* `numbers` has each function that the test entered on the mutant: its file's index, and then
     * one of its lines. It may leave out those that ran as clean code was loaded. */
    bool watched;
    const char *detail; /* a line on why it failed; may be NULL */
    struct ids numbers;
};

/* Adds a copy of the event to a run of packed ones. */
void event_pack(struct buffer *out, const struct event *event);
/* Reads the event at `*at` and moves on; false at the end. The bytes must be aligned as a double
 * is.
 */
bool event_unpack(struct bytes events, size_t *at, struct event *event);

#endif
