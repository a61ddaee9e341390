/* interpret.h: turns one run into results that can be believed. What cannot be is left out, and
 * so is unknown. No I/O. */
#ifndef KILLRATE_RUNNERS_COMMAND_INTERPRET_H
#define KILLRATE_RUNNERS_COMMAND_INTERPRET_H

#include "runners/command/commands.h"

/* Reports the results of a run of the whole suite to the job. Adds to `hidden` the index in the
 * clean run of each test that got none. */
void interpret_suite(const struct commands *commands, const struct test_run *test_run,
                     const struct job *job, struct bitset hidden);
/* Reports the result, if any, of a run of only `test`. */
void interpret_lone(const struct commands *commands, const struct test_run *test_run,
                    const struct reported_test *test, const struct job *job);

#endif
