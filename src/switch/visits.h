/* visits.h: what a visit to each counter of a switched build shows. No I/O. */
#ifndef KILLRATE_SWITCH_VISITS_H
#define KILLRATE_SWITCH_VISITS_H

#include "model/event.h"
#include "switch/instrument.h"

struct counter_meaning {
    struct ids mutants, lines;
    const char *file; /* of the lines; with none, the file that was loaded. May be NULL. */
};

struct visit_index {
    const struct instrumented *instrumented;
    struct counter_meaning *counters;
    struct map file_counters; /* of each switched file that has one */
};

struct visit_index visit_index_new(struct arena *arena, const struct instrumented *instrumented,
                                   size_t mutants);
/* Hands `take` the events that the sorted counters stand for, each as `about` says. */
void visits_report(struct arena *scratch, const struct visit_index *index, struct ids counters,
                   struct event about, void (*take)(void *context, const struct event *event),
                   void *context);

#endif
