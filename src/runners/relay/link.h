/* link.h: an adapter's process, and the two pipes between it and killrate. */
#ifndef KILLRATE_RUNNERS_RELAY_LINK_H
#define KILLRATE_RUNNERS_RELAY_LINK_H

#include "runners/relay/relay.h"

struct link {
    struct process *process; /* NULL while it is closed */
    int channel, reply;
    struct buffer heard;
    size_t taken; /* of those bytes */
};

/* Starts the process of one part in `workspace`, and fills in the request's root and pipes. It has
 * a reply if `replies`. Close it even if this fails. */
bool link_open(struct link *link, struct arena *arena, const struct relay *relay,
               const struct worker *worker, const struct workspace *workspace, size_t part,
               bool replies, struct request *request, struct error *err);
/* Lets the process go on, if it waits. */
void link_reply(const struct link *link);
/* Takes the next message that has come. False if there is none. */
bool link_take(struct arena *arena, struct link *link, struct message *message);
/* Ends the process. `result` may be NULL. */
void link_close(struct arena *arena, struct link *link, struct process_result *result);

#endif
