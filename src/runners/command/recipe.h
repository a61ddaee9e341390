/* recipe.h: the user's commands, and what one clean run teaches about them. */
#ifndef KILLRATE_RUNNERS_COMMAND_RECIPE_H
#define KILLRATE_RUNNERS_COMMAND_RECIPE_H

#include "runners/command/outing.h"
#include "runners/runner.h"

struct recipe {
    struct results_spec spec;
    const char *build, *list; /* may be NULL */
    const char *lone;         /* NULL if tests cannot be run alone */
    struct strings wholes;    /* scripts that may run the whole suite */
    /* The rest is set by recipe_survey. */
    const char *whole;
    struct outing clean; /* its tests bear their final ids */
    struct map clashes;
    struct map places;     /* from ids to the first of `clean.tests` */
    bool lone_by_id;       /* {test} is the id; otherwise the bare name */
    bool lone_exit_counts; /* a passing test, run alone, exits with 0 */
};

bool recipe_read(struct suite *suite, struct recipe *recipe, struct error *err);
/* Runs the suite on clean, built code: finds its tests, and how to run all of them or one. Sets
 * what the suite can do. Fails unless the report is whole and agrees with the exit code. */
bool recipe_survey(struct recipe *recipe, struct worker *worker, struct error *err);
/* Runs the whole suite, or else only `test`, in the worker's copy. Set `outing->arena` first. */
bool recipe_run(const struct recipe *recipe, struct worker *worker, const struct sighting *test,
                double timeout_ms, struct outing *outing, struct error *err);
/* For any of the user's commands in the worker's copy. */
struct launch recipe_launch(const struct worker *worker, const char *script, const char *test,
                            const char *group);

/* The runner's `gate`. */
bool recipe_gate(struct suite *suite, const struct recipe *recipe,
                 const struct selection *selection, struct gate_result *result, struct error *err);

#endif
