#include "runners/relay/session.h"

#include <math.h>

#include "base/clock.h"
#include "runners/common/ending.h"
#include "runners/common/watchdog.h"

/* Time for a runner to print why its child died. */
enum { LAST_WORDS_MS = 100, SETUP_TIMES = 3 };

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

static void take_opened(struct session *session, struct strings *files)
{
    if (session->opens)
        session->opens_missed |= !watch_take_files(session->tracker.arena, session->opens, files);
}

/* `waited_ms` have passed since the message before. */
static void take_message(struct session *session, const struct link *link,
                         const struct message *message, double waited_ms)
{
    struct result_tracker *tracker = &session->tracker;
    if (message->kind == MESSAGE_FORGET) {
        take_opened(session, &session->forgotten);
        link_reply(link);
    } else if (message->kind == MESSAGE_USES) {
        LIST_PUSH(tracker->arena, &session->used, message->file);
    } else if (message->kind == MESSAGE_SITES) {
        LIST_PUSH(tracker->arena, &session->sites, *message);
    }
    bool idle = !tracker->running;
    tracker_take(tracker, message);
    if (idle && tracker->file && message->kind != MESSAGE_LOAD && message->kind != MESSAGE_DONE)
        charge_setup(session, tracker->file, waited_ms);
    session->hooks_ms = message->kind == MESSAGE_END ? 0 : session->hooks_ms + waited_ms;
    if (message->kind >= MESSAGE_PASS && message->kind <= MESSAGE_FAIL && message->number > 0)
        session->hooks_ms -= message->number;
}

/* Between tests a process may be starting, loading a file or running any test's set-up. The CPU
 * limit is for a warm process, which counts only from when the project's code runs. */
struct limit session_pause_limit(const struct session *session)
{
    const struct suite *suite = session->worker->suite;
    double longest_ms = 0, setup_ms = 0;
    for (size_t i = 0; i < session->tracker.entries.count; i++)
        longest_ms = fmax(longest_ms, session->tracker.entries.items[i].limit_ms);
    /* Whichever file is loaded first pays for what it shares with the others. */
    for (size_t f = 0; suite->can.keeps_files && f < suite->matrix->fixtures.count; f++)
        setup_ms = fmax(setup_ms, suite->matrix->fixtures.items[f].cost_ms);
    struct limit startup = session->job->startup;
    return (struct limit){ fmin(startup.cpu_ms, longest_ms) + SETUP_TIMES * setup_ms,
                           startup.wall_ms + longest_ms + SETUP_TIMES * setup_ms };
}

static bool follow(struct session *session, struct link *link, double pause_ms,
                   enum process_wake *wake, struct error *err)
{
    struct result_tracker *tracker = &session->tracker;
    struct watchdog watchdog = { 0 };
    struct message message;
    double heard_ms = clock_ms();
    do {
        double limit_ms = tracker->running ? tracker->running_limit_ms : pause_ms;
        if (heard_ms >= watchdog.since_ms)
            watchdog_restart(&watchdog, (struct limit){ limit_ms, limit_ms });
        if (!watchdog_wait(&watchdog, link->process, link->channel, wake, err))
            return false;
        while (*wake != WAKE_TIMEOUT && !tracker->done &&
               link_take(tracker->arena, link, &message)) {
            double now_ms = clock_ms();
            take_message(session, link, &message, now_ms - heard_ms);
            heard_ms = now_ms;
        }
    } while (*wake == WAKE_READABLE && !tracker->done && !tracker->died);
    enum process_wake ignored;
    return !tracker->died || process_wait(link->process, -1, LAST_WORDS_MS, &ignored, err);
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

bool session_follow(struct session *session, struct link *link, struct limit pause,
                    struct error *err)
{
    enum process_wake wake = WAKE_ENDED;
    bool ok = follow(session, link, pause.wall_ms, &wake, err);
    if (!session->tracker.done) {
        link_close(session->tracker.arena, link, &session->process);
        if (wake == WAKE_TIMEOUT)
            session->process.end = PROCESS_TIMED_OUT;
        if (ok)
            explain_early_end(session);
    }
    tracker_settle(&session->tracker);
    take_opened(session, &session->opened);
    return ok;
}

bool session_run(struct session *session, struct error *err)
{
    struct arena *arena = session->tracker.arena;
    struct workspace *workspace = session->worker->workspace;
    const struct relay *relay = session->relay;
    if (relay->build && !relay->build(relay, session->worker, workspace, session->part,
                                      session->job, &session->tracker.unbuilt, err))
        return false;
    if (session->tracker.unbuilt)
        return true;
    struct watch opens = { .fd = -1 };
    if (session->job->trace) {
        opens = workspace_watch_opens(arena, workspace);
        session->opens = &opens;
    }
    struct link link;
    bool ok = link_open(&link, arena, relay, session->worker, workspace, session->part,
                        session->job->trace, &session->request, err) &&
              session_follow(session, &link, session_pause_limit(session), err);
    link_close(arena, &link, link.process ? &session->process : NULL);
    session->opens = NULL;
    watch_close(&opens);
    return ok;
}
