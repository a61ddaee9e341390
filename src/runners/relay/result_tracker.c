#include "runners/relay/result_tracker.h"

#include <math.h>

#include "runners/runner.h"

struct entry *tracker_find(const struct result_tracker *tracker, const char *test)
{
    uint32_t place = map_get(&tracker->places, test);
    return place == NOT_FOUND ? NULL : &tracker->entries.items[place];
}

struct entry *tracker_expect(struct result_tracker *tracker, const char *test, const char *file,
                             double limit_ms)
{
    map_put(tracker->arena, &tracker->places, test, (uint32_t)tracker->entries.count);
    LIST_PUSH(tracker->arena, &tracker->entries,
              (struct entry){ .test = test, .file = file, .limit_ms = limit_ms, .ms = NAN });
    return &tracker->entries.items[tracker->entries.count - 1];
}

static void record(struct result_tracker *tracker, struct entry *entry, enum outcome outcome,
                   const char *detail, bool shared_failure)
{
    tracker->running -= entry->running;
    tracker->running_limit_ms -= entry->running ? entry->limit_ms : 0;
    entry->running = false;
    if (outcome_merge(entry->outcome, outcome) == entry->outcome)
        return;
    entry->outcome = outcome;
    entry->detail = detail;
    entry->shared_failure = shared_failure;
}

static void take_result(struct result_tracker *tracker, struct entry *entry,
                        const struct message *message)
{
    if (!isnan(message->number))
        entry->ms = message->number + (isnan(entry->ms) ? 0 : entry->ms);
    entry->unvisited = message->kind == MESSAGE_PASS && message_marks(message) & MARK_UNVISITED;
    if (message->kind == MESSAGE_PASS || message->kind == MESSAGE_SKIP)
        record(tracker, entry, message->kind == MESSAGE_PASS ? OUTCOME_PASS : OUTCOME_SKIP, NULL,
               false);
    else
        record(tracker, entry, failure_outcome(&message->failure),
               failure_detail(tracker->arena, &message->failure), message->kind == MESSAGE_HOOK);
}

static void take_about_test(struct result_tracker *tracker, const struct message *message)
{
    struct entry *entry = tracker_find(tracker, message->test);
    if (!entry && tracker->whole_suite && message->kind == MESSAGE_TEST)
        entry = tracker_expect(tracker, message->test, message->file, tracker->limit_ms);
    if (!entry)
        return;
    if (message->kind == MESSAGE_TEST) {
        entry->line = message->number > 0 ? (uint32_t)message->number : 0;
    } else if (message->kind == MESSAGE_START) {
        tracker->file = entry->file;
        entry->alone = tracker->started++ == 0;
        entry->limit_ms = fmax(entry->limit_ms, entry->alone ? entry->first_limit_ms : 0);
        tracker->running += !entry->running;
        tracker->running_limit_ms += entry->running ? 0 : entry->limit_ms;
        entry->running = true;
    } else {
        take_result(tracker, entry, message);
    }
}

static bool is_in(const struct entry *entry, const char *file)
{
    return !file || !*file || text_equal(entry->file, file);
}

/* What happens while a file loads does not depend on which of its tests were asked for. */
static void record_for_file(struct result_tracker *tracker, const char *file, enum outcome outcome,
                            const char *detail)
{
    for (size_t i = 0; i < tracker->entries.count; i++) {
        struct entry *entry = &tracker->entries.items[i];
        if (!is_in(entry, file) || entry->outcome != OUTCOME_UNKNOWN)
            continue;
        record(tracker, entry, outcome, detail, false);
        entry->alone = true;
    }
}

void tracker_take(struct result_tracker *tracker, const struct message *message)
{
    bool ends_file = message->kind == MESSAGE_LOAD || message->kind == MESSAGE_DONE;
    tracker->died |= (ends_file && tracker->file_open) ||
                     ((ends_file || message->kind == MESSAGE_END) && tracker->running);
    if (tracker->died)
        return;
    /* A test may load code too, but it may also be testing a compiler. */
    bool of_loading =
        message->kind == MESSAGE_BROKEN || text_starts_with(message->failure.types, "SyntaxError");
    if (!tracker->unbuilt && of_loading && failure_is_unbuilt(&message->failure))
        tracker->unbuilt = failure_detail(tracker->arena, &message->failure);
    switch (message->kind) {
    case MESSAGE_LOAD:
        tracker->file = message->file;
        tracker->file_open = true;
        break;
    case MESSAGE_END:
        tracker->file_open = false;
        break;
    case MESSAGE_BROKEN:
        if (!tracker->broken.file)
            tracker->broken = *message;
        record_for_file(tracker, message->file,
                        failure_is_stop(&message->failure) ? failure_outcome(&message->failure)
                                                           : OUTCOME_LOAD_ERROR,
                        failure_detail(tracker->arena, &message->failure));
        break;
    case MESSAGE_UNATTRIBUTED:
        LIST_PUSH(tracker->arena, &tracker->unattributed_failures, *message);
        break;
    case MESSAGE_DONE:
        tracker->done = true;
        tracker->marks = message_marks(message);
        break;
    case MESSAGE_SITES:
        break;
    default:
        take_about_test(tracker, message);
    }
}

/* Something failed between the tests of `file`. */
static void blame_unknown(struct result_tracker *tracker, const char *file, enum outcome outcome,
                          const char *detail)
{
    if (tracker->whole_suite)
        return;
    if (tracker->entries.count == 1) {
        record(tracker, tracker->entries.items, outcome, detail, true);
        return;
    }
    for (size_t i = 0; i < tracker->entries.count; i++) {
        struct entry *entry = &tracker->entries.items[i];
        if (is_in(entry, file) && !outcome_catches(entry->outcome))
            entry->outcome = OUTCOME_UNKNOWN;
    }
}

void tracker_cut_short(struct result_tracker *tracker, enum outcome outcome, const char *detail)
{
    if (tracker->running == 1 || (tracker->running && tracker->whole_suite)) {
        for (size_t i = 0; i < tracker->entries.count; i++)
            if (tracker->entries.items[i].running)
                record(tracker, &tracker->entries.items[i], outcome, detail, false);
    } else if (!tracker->file) {
        record_for_file(tracker, NULL, outcome, detail);
    } else if (!tracker->broken.file) {
        blame_unknown(tracker, tracker->file, outcome, detail);
    }
}

void tracker_settle(struct result_tracker *tracker)
{
    /* A file without tests, such as one of helpers, takes the others with it. */
    const struct message *broken = &tracker->broken;
    bool has_tests = false;
    for (size_t i = 0; broken->file && i < tracker->entries.count; i++)
        has_tests |= is_in(&tracker->entries.items[i], broken->file);
    if (broken->file && !has_tests && !tracker->started)
        record_for_file(tracker, NULL, OUTCOME_LOAD_ERROR,
                        failure_detail(tracker->arena, &broken->failure));
    for (size_t i = 0; i < tracker->unattributed_failures.count; i++) {
        const struct message *unattributed_failure = &tracker->unattributed_failures.items[i];
        blame_unknown(tracker, unattributed_failure->file,
                      failure_outcome(&unattributed_failure->failure),
                      failure_detail(tracker->arena, &unattributed_failure->failure));
    }
}
