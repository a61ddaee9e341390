#include "runners/native/execution.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool program_file_holds(const char *path, const char *mark)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat info;
    size_t size = fd >= 0 && fstat(fd, &info) == 0 ? (size_t)info.st_size : 0;
    void *content = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    bool found = content != MAP_FAILED && memmem(content, size, mark, strlen(mark));
    if (content != MAP_FAILED)
        munmap(content, size);
    if (fd >= 0)
        close(fd);
    return found;
}

bool program_is_sanitized(const char *path)
{
    return program_file_holds(path, "__asan_init") || program_file_holds(path, "__tsan_init") ||
           program_file_holds(path, "FATAL: ThreadSanitizer");
}

static bool take_output(void *context, const char *bytes, size_t size)
{
    transcript_feed(context, bytes, size);
    return true;
}

uint64_t execution_visits(const struct execution *execution)
{
    uint64_t visits = 0;
    for (size_t i = 0; i < execution->memory->counters; i++)
        visits += execution->memory->words->visits[i];
    return visits;
}

void execution_follow(struct execution *execution, struct watchdog *watchdog)
{
    if (execution->limit_each && execution->transcript.events != execution->seen_events) {
        execution->seen_events = execution->transcript.events;
        execution->earlier_cpu_ms = watchdog->used_ms;
        watchdog_restart(watchdog, execution->limit);
    }
    watchdog->limit.cpu_ms =
        execution->earlier_cpu_ms +
        fmin(execution->limit.cpu_ms, execution->most_cpu_ms ? execution->most_cpu_ms : INFINITY);
    if (execution->most_visits && execution_visits(execution) > execution->most_visits)
        watchdog->limit.cpu_ms = 0;
}

static void follow(struct watchdog *watchdog, void *context)
{
    struct execution *execution = context;
    if (watchdog->meters)
        watchdog->pid = (pid_t)execution->memory->words->process;
    execution_follow(execution, watchdog);
}

bool execution_run(struct execution *execution, struct error *err)
{
    struct launch launch = execution->launch;
    launch.on_stdout = take_output;
    launch.joins_stderr = execution->program->framework->joins_stderr;
    launch.context = &execution->transcript;
    struct watchdog watchdog = { .limit = execution->limit,
                                 .meters = execution->memory && !execution->limit_each,
                                 .update = follow,
                                 .context = execution };
    bool ok = watchdog_run(&watchdog, execution->arena, &launch, &execution->result, err);
    transcript_finish(&execution->transcript);
    if (!process_succeeded(&execution->result))
        transcript_scan_output(&execution->transcript, execution->result.output);
    return ok;
}

/* What an exit code means for a program that is one test: pass, skip or fail. */
static enum outcome program_exit_outcome(const struct program *program, int code)
{
    if (code && code == program->skip_code)
        return OUTCOME_SKIP;
    return (code == 0) != program->inverted ? OUTCOME_PASS : OUTCOME_FAIL;
}

/* The kind of a red result. `unfinished` says that the test gave no result of its own. */
static enum outcome cause(const struct execution *execution, bool unfinished)
{
    const struct transcript *said = &execution->transcript;
    const struct process_result *result = &execution->result;
    bool signaled = result->end == PROCESS_SIGNALED;
    if (result->end == PROCESS_TIMED_OUT || said->timed_out)
        return OUTCOME_TIMEOUT;
    if (said->exhausted && !said->checked) /* a check that expects std::bad_alloc names it */
        return OUTCOME_MEMORY;
    if (said->asserted && (!signaled || result->code == SIGABRT))
        return OUTCOME_FAIL;
    if (said->crashed || (signaled && !said->raised))
        return OUTCOME_CRASH;
    if (said->raised && (!said->checked || unfinished))
        return OUTCOME_ERROR;
    return unfinished ? OUTCOME_CRASH : OUTCOME_FAIL;
}

static enum outcome judge_whole(const struct execution *execution)
{
    const struct transcript *said = &execution->transcript;
    if (execution->result.end != PROCESS_EXITED)
        return cause(execution, true);
    const struct program *program = execution->program;
    if (program->framework->judge) {
        enum outcome own = program->framework->judge(said, program->name, execution->result.code);
        if (own == OUTCOME_SKIP)
            return own;
        return (own == OUTCOME_PASS) != program->inverted ? OUTCOME_PASS : cause(execution, false);
    }
    bool unfinished = false, skipped = said->entries.count;
    for (size_t i = 0; i < said->entries.count; i++) {
        unfinished |= said->entries.items[i].outcome == OUTCOME_UNKNOWN;
        skipped &= said->entries.items[i].outcome == OUTCOME_SKIP;
    }
    enum outcome outcome = program_exit_outcome(program, execution->result.code);
    if (outcome == OUTCOME_FAIL || (unfinished && !program->inverted))
        return cause(execution, unfinished);
    return skipped ? OUTCOME_SKIP : outcome;
}

static bool another_has(const struct transcript *said, const struct transcript_entry *entry,
                        enum outcome outcome)
{
    for (size_t i = 0; i < said->entries.count; i++)
        if (&said->entries.items[i] != entry && said->entries.items[i].outcome == outcome)
            return true;
    return false;
}

static enum outcome judge_case(const struct execution *execution,
                               const struct transcript_entry *entry, bool alone)
{
    const struct transcript *said = &execution->transcript;
    /* A name may select more than its test: Catch2 ignores case, for one. */
    bool is_to_blame = alone && !process_succeeded(&execution->result) &&
                       !another_has(said, entry, OUTCOME_UNKNOWN) &&
                       !another_has(said, entry, OUTCOME_FAIL);
    if (!entry && !is_to_blame)
        return OUTCOME_UNKNOWN;
    if (!entry)
        return cause(execution, true) == OUTCOME_CRASH || said->raised ? OUTCOME_LOAD_ERROR
                                                                       : cause(execution, true);
    /* Of several that were under way, any may be to blame. */
    if (entry->outcome == OUTCOME_UNKNOWN)
        return !alone && another_has(said, entry, OUTCOME_UNKNOWN) ? OUTCOME_UNKNOWN
                                                                   : cause(execution, true);
    /* Set-up that failed shows as a skip, and a leak check fails after the test has passed. Catch2
     * has a code of its own for a run that only skipped. */
    bool only_skipped = entry->outcome == OUTCOME_SKIP && execution->result.code == 4 &&
                        execution->result.end == PROCESS_EXITED;
    if (entry->outcome == OUTCOME_FAIL || (is_to_blame && !only_skipped))
        return alone ? cause(execution, false) : OUTCOME_FAIL;
    return entry->outcome;
}

/* Where several tests shared the process, only what was said of this one. */
static const char *detail_of(const struct execution *execution,
                             const struct transcript_entry *entry, bool shared)
{
    const struct transcript *said = &execution->transcript;
    const char *detail = shared ? entry->detail : said->detail;
    if (detail || (shared && entry != &said->entries.items[said->entries.count - 1]))
        return detail;
    return said->recent_detail
               ? said->recent_detail
               : text_trim(text_last_lines(execution->arena, execution->result.output, 1));
}

struct event execution_judge(const struct execution *execution, const char *name, bool alone)
{
    const struct transcript *said = &execution->transcript;
    const struct transcript_entry *entry = name ? transcript_find(said, name) : NULL;
    struct event event = { .kind = EVENT_RESULT,
                           .outcome =
                               name ? judge_case(execution, entry, alone) : judge_whole(execution),
                           .ms = name ? NAN : execution->result.wall_ms,
                           .alone = alone };
    /* ctest's own start, and the tests that it runs before this one, are no cost of this test. */
    if (!name && execution->program->framework->judge)
        entry = transcript_find(said, execution->program->name);
    else if (!name && said->entries.count == 1)
        entry = said->entries.items;
    if (entry && entry->outcome != OUTCOME_UNKNOWN)
        event.ms = entry->ms;
    if (outcome_catches(event.outcome))
        event.detail = detail_of(execution, entry, name && entry && !alone);
    return event;
}
