/* names.h: finds the tests and mutants that the user names. */
#ifndef KILLRATE_CLI_NAMES_H
#define KILLRATE_CLI_NAMES_H

#include "analysis/ranking.h"
#include "base/error.h"

enum fit { FIT_WHOLE, FIT_END, FIT_PART, FIT_NONE };

struct matches {
    enum fit fit;
    struct strings ids; /* sorted; with FIT_NONE, a few that resemble the name */
};

/* The id that is `name`, or else those that end with it, or else those that hold it. */
struct matches names_match(struct arena *arena, struct strings ids, const char *name);
/* The first few of them, for a hint. */
const char *names_listed(struct arena *arena, struct matches matches);
/* The tests that the values of --pin name, sorted. */
bool pins_find(struct arena *arena, const struct ranking *ranking, struct strings pins,
               struct ids *tests, struct error *err);

#endif
