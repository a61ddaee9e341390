/* pass.h: a worker's warm processes, and one pass of one of them over some tests of a file. */
#ifndef KILLRATE_RUNNERS_RELAY_PASS_H
#define KILLRATE_RUNNERS_RELAY_PASS_H

#include "runners/relay/session.h"
#include "runners/relay/warm.h"

/* A type checker may refuse a mutant of these, and reads them without running them. */
#define TYPED_FILES "*.ts|*.tsx|*.[cm]ts"

/* A test file in more than this many is run on disk. */
enum { MOST_CONFIGURATIONS = 4 };

/* That of one part, in one of its files' configurations. What it showed of itself outlasts it. */
struct warm_process {
    size_t part, configuration;
    struct link link;
    int pass_file;
    uint64_t last_use;
    bool refused, typed, holds;
    struct ids start_counters;  /* visited before any test file was loaded; sorted */
    struct strings start_files; /* opened by then */
    bool start_unseen;          /* some may be missing from those */
};

struct warm {
    const struct relay *relay;
    const struct visit_index *index;
    struct worker *worker;
    struct workspace *copy;
    struct warm_process *processes; /* MOST_CONFIGURATIONS for each part */
    size_t process_count;
    uint64_t uses;
    struct watch opens;     /* on `copy`, from the first start on */
    struct map restarting;  /* the test files that fail when they are only loaded anew */
    struct map leaking;     /* those in which a red test has made another red */
    uint8_t *red_checks;    /* for each test: how often it was red again right after its control */
    struct ids never_green; /* the tests that fail here on clean code, even after a restart */
    struct bitset typed;    /* the mutants that the type checker has accepted */
};

struct pass {
    const struct job *job;
    struct warm_process *process;
    const char *file;
    struct ids places; /* of its tests among the job's */
    bool mutated;      /* the job's mutant is on */
    bool fresh, same, restart, trace, watched;
    const char *check; /* as in struct pass_request */

    /* Filled in. The tracker has an entry for each of `places`. */
    struct session session;
};

/* Starts the process unless it runs or has refused. */
bool pass_start(struct warm *warm, struct arena *arena, const struct job *job,
                struct warm_process *process, struct error *err);
/* A pass that cannot be made has MARK_REFUSED, and no result. */
bool pass_run(struct warm *warm, struct arena *arena, struct pass *pass, struct error *err);
/* Gives it a moment to undo its global set-up. */
void pass_stop(struct warm_process *process);

/* pass_trace.c */
/* Notes what the session's messages say of the start of the process. */
void pass_take_start(struct warm *warm, struct warm_process *process,
                     const struct session *session);
void pass_report_start(const struct warm *warm, struct arena *arena, const struct job *job,
                       const struct warm_process *process);
void pass_report_trace(const struct warm *warm, const struct pass *pass);

#endif
