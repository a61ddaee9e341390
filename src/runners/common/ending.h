/* ending.h: what the end of a process means for a test that it left without a result. No I/O. */
#ifndef KILLRATE_RUNNERS_COMMON_ENDING_H
#define KILLRATE_RUNNERS_COMMON_ENDING_H

#include "runners/runner.h"

/* The `end` and `code` for a status from waitpid, with no output. */
struct process_result ending_of_status(int status, bool timed_out);
/* A timeout, a lack of memory, or else a crash. A runner may know more about a crash. */
enum outcome outcome_of_ending(const struct process_result *ending);

#endif
