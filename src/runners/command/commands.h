/* commands.h: the user's commands, and what one clean run teaches about them. */
#ifndef KILLRATE_RUNNERS_COMMAND_COMMANDS_H
#define KILLRATE_RUNNERS_COMMAND_COMMANDS_H

#include "runners/command/test_run.h"
#include "runners/runner.h"

struct commands {
    struct results_spec spec;
    const char *build, *list; /* may be NULL */
    const char *lone;         /* NULL if tests cannot be run alone */
    struct strings wholes;    /* scripts that may run the whole suite */
    /* The rest is set by commands_survey. */
    const char *whole;
    struct test_run clean; /* its tests bear their final ids */
    struct map clashes;
    struct map places;     /* from ids to the first of `clean.tests` */
    bool lone_by_id;       /* {test} is the id; otherwise the bare name */
    bool lone_exit_counts; /* a passing test, run alone, exits with 0 */
};

bool commands_read(struct suite *suite, struct commands *commands, struct error *err);
/* Runs the suite on clean, built code: finds its tests, and how to run all of them or one. Sets
 * what the suite can do. Fails unless the report is whole and agrees with the exit code. */
bool commands_survey(struct commands *commands, struct worker *worker, struct error *err);
/* Runs the whole suite, or else only `test`, in the worker's copy. Set `test_run->arena` first. */
bool commands_run(const struct commands *commands, struct worker *worker,
                  const struct reported_test *test, double timeout_ms, struct test_run *test_run,
                  struct error *err);
/* For any of the user's commands in the worker's copy. */
struct launch commands_launch(const struct worker *worker, const char *script, const char *test,
                              const char *group);

/* The runner's `gate`. */
bool commands_gate(struct suite *suite, const struct commands *commands,
                   const struct gate_request *request, struct gate_result *result,
                   struct error *err);

#endif
