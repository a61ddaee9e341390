/* warm.h: runs a relay's jobs in processes that hold the switched build and live on. Such a process
 * loads a test file once, and makes passes over its tests. What no warm process can do goes to
 * relay.h, with the mutant on disk. */
#ifndef KILLRATE_RUNNERS_RELAY_WARM_H
#define KILLRATE_RUNNERS_RELAY_WARM_H

#include "runners/relay/relay.h"
#include "switch/visits.h"

/* Adds what a runner can do by this to what its relay can. */
void warm_declare(struct abilities *can);

struct warm;

/* `copy` holds the switched sources, and is the worker's alone. All is borrowed. */
struct warm *warm_open(const struct relay *relay, const struct visit_index *index,
                       struct worker *worker, struct workspace *copy);
/* Does a runner's `run`. */
bool warm_run(struct warm *warm, const struct job *job, struct error *err);
/* Whether a process holds what another may need, such as a port. */
bool warm_holds(const struct warm *warm);
/* Ends its processes. NULL is fine. */
void warm_reset(struct warm *warm);

#endif
