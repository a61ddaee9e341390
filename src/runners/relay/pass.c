#include "runners/relay/pass.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* The adapter's own limits go first, since they cost no process. */
enum { MOST_PROCESSES = 4, STOP_MS = 10000, WATCHDOG_TIMES = 2 };

enum {
    FIRST_VISITS = 10000,
    FIRST_VISIT_TIMES = 30,
    LONGEST_VISITS = 2000000,
    LONGEST_VISIT_TIMES = 1000
};

static bool send_pass(const struct warm_process *process, const struct pass_request *request)
{
    struct buffer text = { 0 };
    pass_request_write(request, &text);
    bool sent = pwrite(process->pass_file, text.bytes, text.size, 0) == (ssize_t)text.size;
    buffer_free(&text);
    if (sent)
        link_reply(&process->link);
    return sent;
}

void pass_stop(struct warm_process *process)
{
    if (!process->link.process)
        return;
    struct arena *arena = arena_new();
    enum process_wake ignored;
    if (process->holds && send_pass(process, &(struct pass_request){ .file = "" }))
        process_wait(process->link.process, -1, STOP_MS, &ignored, &(struct error){ 0 });
    link_close(arena, &process->link, NULL);
    arena_free(arena);
}

static void make_room(struct warm *warm)
{
    struct warm_process *oldest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < warm->process_count; i++) {
        struct warm_process *process = &warm->processes[i];
        count += process->link.process != NULL;
        if (process->link.process && (!oldest || process->last_use < oldest->last_use))
            oldest = process;
    }
    if (oldest && count >= MOST_PROCESSES)
        pass_stop(oldest);
}

static struct session session_for(const struct warm *warm, struct arena *arena,
                                  const struct job *job, size_t part)
{
    return (struct session){ .relay = warm->relay,
                             .worker = warm->worker,
                             .job = job,
                             .part = part,
                             .tracker.arena = arena };
}

static void watch_opens(struct warm *warm, struct session *session)
{
    if (warm->opens.fd < 0)
        warm->opens = workspace_watch_opens(warm->worker->arena, warm->copy);
    watch_take(&warm->opens);
    session->opens = &warm->opens;
}

static bool launch(struct warm *warm, struct warm_process *process, struct session *session,
                   struct error *err)
{
    struct arena *arena = session->tracker.arena;
    const struct matrix *matrix = warm->worker->suite->matrix;
    struct request request = {
        .pass = arena_printf(arena, "%s/pass%td", warm->copy->folder, process - warm->processes),
        .configuration = process->configuration,
        .temp = warm->copy->temp,
        .clean_root = warm->worker->workspace->root,
    };
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (matrix->tests.items[t].file)
            LIST_PUSH(arena, &request.others, matrix->tests.items[t].file);
    strings_sort(&request.others);
    if (process->pass_file < 0)
        process->pass_file = open(request.pass, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (process->pass_file < 0)
        return FAIL_SYSTEM(err, "cannot write '%s'", request.pass);
    make_room(warm);
    watch_opens(warm, session);
    bool ok = link_open(&process->link, arena, warm->relay, warm->worker, warm->copy, session->part,
                        true, &request, err);
    if (!ok)
        link_close(arena, &process->link, NULL);
    return ok && session_follow(session, &process->link, session->job->unlisted, err);
}

/* The end of its output, less the lines of a stack. */
static const char *last_words(struct arena *arena, const char *output)
{
    struct strings lines = text_split(arena, arena_strdup(arena, output), '\n'), kept = { 0 };
    for (size_t i = 0; i < lines.count; i++)
        if (!text_starts_with(lines.items[i] + strspn(lines.items[i], " \t"), "at "))
            LIST_PUSH(arena, &kept, lines.items[i]);
    return text_trim(text_last_lines(arena, strings_join(arena, kept, "\n"), 8));
}

bool pass_start(struct warm *warm, struct arena *arena, const struct job *job,
                struct warm_process *process, struct error *err)
{
    const struct relay *relay = warm->relay;
    process->last_use = ++warm->uses;
    if (process->link.process || process->refused)
        return true;
    struct session session = session_for(warm, arena, job, process->part);
    const char *trouble = NULL;
    if ((relay->build &&
         !relay->build(relay, warm->worker, warm->copy, process->part, job, &trouble, err)) ||
        (!trouble && !launch(warm, process, &session, err)))
        return false;
    process->refused = !session.tracker.done || session.tracker.marks & MARK_REFUSED;
    process->typed = session.tracker.marks & MARK_TYPED;
    process->holds = session.tracker.marks & MARK_HOLDS;
    pass_take_start(warm, process, &session);
    if (!process->refused)
        return true;
    pass_stop(process);
    if (!trouble)
        trouble = session.tracker.done ? "its version is too old"
                                       : last_words(arena, session.process.output);
    if (!warm->worker->index)
        progress_warn(warm->worker->suite->progress,
                      "%s cannot be kept running on the switched build, so each mutant gets new "
                      "processes, which is slow: %s",
                      relay->name, trouble);
    return true;
}

/* A loop shows in its count long before its time is up. The engine confirms a mutant's first
 * timeout at a longer limit, and then so is the count. A limit that the user gave is in time alone.
 */
static void limit_visits(const struct job *job, struct pass_request *request)
{
    if (job->limits->cpu_ms == job->limits->wall_ms)
        return;
    bool is_first = job->limits_if_first->cpu_ms > job->limits->cpu_ms;
    request->most_visits = is_first ? FIRST_VISITS : LONGEST_VISITS;
    request->visit_times = is_first ? FIRST_VISIT_TIMES : LONGEST_VISIT_TIMES;
}

static struct pass_request request_for(const struct warm *warm, struct pass *pass)
{
    const struct job *job = pass->job;
    const struct matrix *matrix = warm->worker->suite->matrix;
    struct result_tracker *tracker = &pass->session.tracker;
    struct pass_request request = { .file = pass->file,
                                    .mutant = NOT_FOUND,
                                    .counter = NOT_FOUND,
                                    .file_counter = NOT_FOUND,
                                    .fresh = pass->fresh,
                                    .same = pass->same,
                                    .restart = pass->restart,
                                    .trace = pass->trace,
                                    .ordered = job->in_order || job_is_suite(job),
                                    .watched = pass->watched,
                                    .check = pass->check };
    if (pass->mutated) {
        request.mutant = warm->index->instrumented->number_of[job->mutant_index];
        request.counter = warm->index->instrumented->counter_of[job->mutant_index];
        request.file_counter = map_get(&warm->index->file_counters,
                                       matrix->files.items[job->mutant->edits.items->file].path);
        limit_visits(job, &request);
    }
    for (size_t i = 0; i < pass->places.count; i++) {
        uint32_t place = pass->places.items[i];
        const struct test *test = &matrix->tests.items[job->tests.items[place]];
        struct limit limit = job->limits_if_first[place];
        tracker_expect(tracker, test->id, test->file, WATCHDOG_TIMES * limit.wall_ms);
        LIST_PUSH(tracker->arena, &request.tests,
                  (struct pass_test){ test->id, pass->mutated ? limit.cpu_ms : limit.wall_ms,
                                      limit.wall_ms });
    }
    return request;
}

static bool try_pass(struct warm *warm, struct arena *arena, struct pass *pass, struct error *err)
{
    struct warm_process *process = pass->process;
    struct session *session = &pass->session;
    *session = session_for(warm, arena, pass->job, process->part);
    session->tracker.file = pass->file;
    struct pass_request request = request_for(warm, pass);
    if (!pass_start(warm, arena, pass->job, process, err))
        return false;
    if (process->refused) {
        session->tracker.marks = MARK_REFUSED;
        return true;
    }
    struct limit pause = pass->check ? pass->job->unlisted : session_pause_limit(session);
    request.pause_cpu_ms = pause.cpu_ms;
    if (pass->watched)
        watch_opens(warm, session);
    if (!send_pass(process, &request))
        return FAIL_SYSTEM(err, "cannot write to '%s'", warm->copy->folder);
    if (!session_follow(session, &process->link, limit_times(pause, WATCHDOG_TIMES), err))
        return false;
    process->holds = session->tracker.marks & MARK_HOLDS;
    pass_take_start(warm, process, session);
    return workspace_clean(warm->copy, err);
}

bool pass_run(struct warm *warm, struct arena *arena, struct pass *pass, struct error *err)
{
    if (!try_pass(warm, arena, pass, err))
        return false;
    if (!(pass->session.tracker.marks & MARK_SPENT))
        return true;
    pass_stop(pass->process);
    return try_pass(warm, arena, pass, err);
}
