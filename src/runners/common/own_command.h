/* own_command.h: what the gates of all runners share. Each starts the project's own test command,
 * and its exit code is the result. */
#ifndef KILLRATE_RUNNERS_COMMON_OWN_COMMAND_H
#define KILLRATE_RUNNERS_COMMON_OWN_COMMAND_H

#include "runners/runner.h"

/* Linux refuses an argument of 128 KiB. */
enum { ARGUMENT_LIMIT_BYTES = 100 << 10 };
/* A line of stdout that starts with this is meant for killrate, and is not shown. */
#define PRIVATE_LINE '\x1e'

struct gate {
    struct arena *arena;
    struct suite *suite;
    const struct gate_request *request;
    struct gate_result *result;
};

/* Whether the request wants the test left out. */
bool gate_wants_out(const struct gate *gate, const char *id);
/* Adds the test to the result, as one that was left out or as one that runs. */
void gate_note(const struct gate *gate, const char *id, bool left_out);

typedef void line_reader(void *context, const char *line);
/* Runs it in the user's sight, if the request is to run tests; a failure makes the result red.
 * `reader` gets each line of its stdout without colours, and may be NULL. */
bool gate_run(const struct gate *gate, struct launch launch, line_reader *reader, void *context,
              struct process_result *ended, struct error *err);
/* The error for a command that failed to list the tests. Always false. */
bool gate_fail_to_list(const struct gate *gate, const struct process_result *ended,
                       struct error *err);

#endif
