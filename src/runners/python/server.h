/* server.h: one process of the Python adapter, and the forks that it makes.
 *
 * Requests are lines of JSON on a socket. The deepest fork that is waiting reads them:
 *   load   at the early point: fork, load some test files, and wait at the late point
 *   check  at the early point: only compile the edited files
 *   run    at the late point: run tests in a fork, which may be a reused one, or "here"
 *   leave  end this fork
 * Each gets one reply: "ready SAFE MB" from a fork point, or "end STATUS MB" when a fork is done.
 * What happens meanwhile is appended to a file, which survives any crash:
 *   Ppid                              this process is now at work
 *   C                                 the conftests are loaded
 *   Sn                                the request's test n starts
 *   Lhex                              the functions that the loading entered, if that is known
 *   Ehex                              the same for the test, or for a loading that failed
 *   Rn outcome ms flags text          its result; flag 1 is `shared_failure`, and 2 is `tidy`
 *   W                                 the test that started has no result, and needs a new fork
 *   {"kind": ...}                     anything rarer */
#ifndef KILLRATE_RUNNERS_PYTHON_SERVER_H
#define KILLRATE_RUNNERS_PYTHON_SERVER_H

#include "base/cleanup.h"
#include "base/json.h"
#include "runners/python/call_limits.h"
#include "runners/python/form_checks.h"

/* Functions, as in an EVENT_RESULT. */
struct entered {
    bool known;
    struct ids functions;
};

/* What the workers of a Python runner share. */
struct python {
    const char *driver;  /* "pytest", "unittest", "django" or "bench" */
    const char *package; /* that its interpreter must have; may be NULL */
    const char *program, *adapter;
    struct strings args;
    struct cleanup drop_databases;
    bool always_alone;
    _Atomic bool told_of_rewriting;
    _Atomic double preload_ms; /* how long it takes to load the libraries that tests use */
    struct call_limits call_limits;
    struct python_forms forms;
};

struct server {
    struct worker *worker;
    struct process *process; /* NULL when it is not running */
    int channel, events;
    struct buffer unread;
    struct watch opens;
    pid_t at_work;
    size_t base_mb;
    bool imports_interfere; /* loading one module changed another, so it matters which files are
                               loaded */
    struct entered loaded;  /* by the last loading; nothing where that was of clean code */
    struct strings startup_files; /* what pytest read before the early point */
};

/* One request and what came of it. */
struct request {
    const struct job *job;
    const char *group; /* the test file that what is loaded now counts for, in a trace */
    struct strings tests;
    const struct limit *limits; /* for each of `tests` */
    struct limit load_limit;

    bool ready, safe; /* a fork point answered, and forks from it are true copies */
    size_t finished;  /* tests with a result; one that ended its process has one too */
    bool past_conftests, setting_up, timed_out, unbuilt, unswappable, withdrawn;
    const char *unloaded, *loaded_outside_copy, *output;
    struct strings loading; /* with `unloaded`: the test files begun, the last being the failed */
    bool in_package;        /* that failed before it began, as its package was imported */
    struct strings listed;
    struct entered entered; /* since the last test started */
};

/* What to load. */
struct load {
    struct strings files; /* empty for the whole suite */
    struct strings tests; /* those that will be asked for */
    struct strings edited;
    bool trace;
    bool sets_up; /* the costly fixtures of the session too, so that no fork has to */
};

/* Starts the adapter and waits for its first fork point. In mode "cold" that is the early one; in
 * "warm", "fresh" and "suite" it does `load` at once. */
bool server_start(struct server *server, struct worker *worker, const char *mode, struct load load,
                  struct request *request, struct error *err);
void server_stop(struct server *server);
/* Adds the members of a load request. */
void server_put_load(struct json_writer *out, struct load load, const struct request *request);
/* Sends the request, frees its text, and reports events to the job until the reply comes. */
bool server_request(struct server *server, struct json_writer *message, struct request *request,
                    struct error *err);

#endif
