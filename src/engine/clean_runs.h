/* clean_runs.h: plans and runs trials on clean code, whose results become the engine's samples. */
#ifndef KILLRATE_ENGINE_CLEAN_RUNS_H
#define KILLRATE_ENGINE_CLEAN_RUNS_H

#include "engine/trial.h"

struct passes {
    struct trial *items;
    size_t count, capacity;
};

/* The repeats of the whole suite that follow the first, each with its own seed. */
void clean_runs_add_suite(struct engine *engine, struct passes *passes);
/* Each of the tests alone, traced if the runner can. */
void clean_runs_add_lone(struct engine *engine, struct ids tests, struct passes *passes);
bool clean_runs_run(struct engine *engine, const char *label, struct passes passes,
                    struct error *err);

#endif
