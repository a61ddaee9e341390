#include "runners/relay/session.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "runners/common/ending.h"
#include "runners/common/watchdog.h"

/* Time for a runner to print why its child died. */
enum { LAST_WORDS_MS = 100 };

struct wire {
    int channel, reply;
    struct watch opens;
    struct buffer pending;
    double heard_ms; /* when the last message came */
};

/* We hold both ends, so that the adapter's processes can come and go. */
static bool open_fifo(const char *path, int *fd, struct error *err)
{
    unlink(path);
    *fd = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    return *fd >= 0 || FAIL_SYSTEM(err, "cannot make the pipe '%s'", path);
}

static void charge_setup(struct session *session, const char *file, double ms)
{
    uint32_t place = map_get(&session->setup_places, file);
    if (place == NOT_FOUND) {
        place = (uint32_t)session->setup_ms.count;
        map_put(session->tracker.arena, &session->setup_places, file, place);
        LIST_PUSH(session->tracker.arena, &session->setup_ms, 0);
    }
    session->setup_ms.items[place] += ms;
}

static void take_message(struct session *session, struct wire *wire, const struct message *message)
{
    struct result_tracker *tracker = &session->tracker;
    if (message->kind == MESSAGE_FORGET && session->request.reply) {
        watch_take(&wire->opens);
        file_write_all(wire->reply, "\n", 1);
    } else if (message->kind == MESSAGE_USES) {
        LIST_PUSH(tracker->arena, &session->opened, message->file);
    }
    bool idle = !tracker->running;
    tracker_take(tracker, message);
    double now_ms = clock_ms();
    if (idle && tracker->file && message->kind != MESSAGE_LOAD && message->kind != MESSAGE_DONE)
        charge_setup(session, tracker->file, now_ms - wire->heard_ms);
    wire->heard_ms = now_ms;
}

static void take_messages(struct session *session, struct wire *wire)
{
    char chunk[4096];
    struct message message;
    for (ssize_t size; (size = read(wire->channel, chunk, sizeof chunk)) > 0;) {
        buffer_add(&wire->pending, chunk, (size_t)size);
        while (message_take(session->tracker.arena, &wire->pending, &message))
            take_message(session, wire, &message);
    }
}

/* Between tests a process may be starting, loading a file or running any test's set-up. */
static double pause_limit_ms(const struct session *session)
{
    double longest_ms = 0;
    for (size_t i = 0; i < session->tracker.entries.count; i++)
        longest_ms = fmax(longest_ms, session->tracker.entries.items[i].limit_ms);
    return session->job->startup.wall_ms + longest_ms;
}

static bool follow(struct session *session, struct wire *wire, struct process *process,
                   enum process_wake *wake, struct error *err)
{
    struct result_tracker *tracker = &session->tracker;
    double pause_ms = pause_limit_ms(session);
    struct watchdog watchdog = { 0 };
    wire->heard_ms = clock_ms();
    do {
        double limit_ms = tracker->running ? tracker_limit_ms(tracker) : pause_ms;
        if (wire->heard_ms >= watchdog.since_ms)
            watchdog_restart(&watchdog, (struct limit){ limit_ms, limit_ms });
        if (!watchdog_wait(&watchdog, process, wire->channel, wake, err))
            return false;
        if (*wake != WAKE_TIMEOUT)
            take_messages(session, wire);
    } while (*wake == WAKE_READABLE && !tracker->done && !tracker->died);
    enum process_wake ignored;
    return !tracker->died || process_wait(process, -1, LAST_WORDS_MS, &ignored, err);
}

static void explain_early_end(struct session *session)
{
    struct result_tracker *tracker = &session->tracker;
    const struct process_result *process = &session->process;
    const char *last = text_trim(text_last_lines(tracker->arena, process->output, 1));
    enum outcome outcome = outcome_of_ending(process);
    if (outcome != OUTCOME_CRASH)
        tracker_cut_short(tracker, outcome, NULL);
    else if (!tracker->file && process->end == PROCESS_EXITED && process->code)
        tracker_cut_short(tracker, OUTCOME_LOAD_ERROR, last);
    else
        tracker_cut_short(tracker, OUTCOME_CRASH, "its process ended without a result");
}

bool session_run(struct session *session, struct error *err)
{
    struct arena *arena = session->tracker.arena;
    const struct workspace *workspace = session->worker->workspace;
    struct request *request = &session->request;
    struct wire wire = { .channel = -1, .reply = -1, .opens.fd = -1 };
    request->root = workspace->root;
    request->channel = path_join(arena, workspace->folder, "channel");
    if (session->job->trace) {
        request->reply = path_join(arena, workspace->folder, "reply");
        wire.opens = workspace_watch_opens(arena, workspace);
    }
    struct launch launch = worker_launch(session->worker);
    struct process *process = NULL;
    enum process_wake wake = WAKE_ENDED;
    bool ok = open_fifo(request->channel, &wire.channel, err) &&
              (!request->reply || open_fifo(request->reply, &wire.reply, err)) &&
              relay_launch(session->relay, arena, session->part, request, workspace->folder,
                           &launch, err) &&
              process_open(&launch, &process, err) && follow(session, &wire, process, &wake, err);
    process_close(arena, process, &session->process);
    if (wake == WAKE_TIMEOUT)
        session->process.end = PROCESS_TIMED_OUT;
    if (ok && !session->tracker.done)
        explain_early_end(session);
    tracker_settle(&session->tracker);
    if (session->job->trace)
        session->opened_whole = watch_take_files(arena, &wire.opens, &session->opened);
    watch_close(&wire.opens);
    buffer_free(&wire.pending);
    if (wire.channel >= 0)
        close(wire.channel);
    if (wire.reply >= 0)
        close(wire.reply);
    return ok;
}
