#include "runners/common/ending.h"

#include <string.h>
#include <sys/wait.h>

struct process_result ending_of_status(int status, bool timed_out)
{
    bool exited = WIFEXITED(status);
    return (struct process_result){
        .end = timed_out ? PROCESS_TIMED_OUT
               : exited  ? PROCESS_EXITED
                         : PROCESS_SIGNALED,
        .code = exited ? WEXITSTATUS(status) : WTERMSIG(status),
        .output = "",
    };
}

enum outcome outcome_of_ending(const struct process_result *ending)
{
    if (ending->end == PROCESS_TIMED_OUT)
        return OUTCOME_TIMEOUT;
    return strstr(ending->output, "out of memory") || strstr(ending->output, "bad_alloc")
               ? OUTCOME_MEMORY
               : OUTCOME_CRASH;
}
