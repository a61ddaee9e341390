/* warm_file.h: the passes that give the results of one test file, and which of them to believe. */
#ifndef KILLRATE_RUNNERS_RELAY_WARM_FILE_H
#define KILLRATE_RUNNERS_RELAY_WARM_FILE_H

#include "runners/relay/pass.h"

/* The job's tests of one file. Lists hold places among the job's tests. */
struct file_job {
    struct warm *warm;
    struct arena *arena;
    const struct job *job;
    struct warm_process *process; /* at first, that of the first configuration */
    const char *file;
    bool restart;
    struct ids reloaded, on_disk; /* the tests that need a new load, and a new process */
    /* A green result waits until a pass has shown that the file has no further configuration. */
    bool is_last;
    struct ids waiting;
    struct event *green; /* for each place; NULL until one has waited */
};

/* Reports the results of the tests at `places`, but for those that it leaves in `on_disk`. */
bool warm_file_run(struct file_job *work, struct ids places, struct error *err);

#endif
