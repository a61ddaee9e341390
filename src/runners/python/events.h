/* events.h: turns the Python adapter's lines into the seam's events. */
#ifndef KILLRATE_RUNNERS_PYTHON_EVENTS_H
#define KILLRATE_RUNNERS_PYTHON_EVENTS_H

#include "runners/python/server.h"

/* A line "R...". */
void python_take_result(struct request *request, const char *line);
/* A line of JSON. */
void python_take_event(struct server *server, struct request *request, const char *line);

#endif
