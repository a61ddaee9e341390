/* Turns the counters that a pass visited, and the files that it opened, into events. */
#include <stdlib.h>

#include "base/file.h"
#include "runners/relay/pass.h"

static struct ids counters_of(struct arena *arena, const struct warm *warm,
                              const struct message *message)
{
    struct ids counters = { 0 };
    char *end;
    for (const char *at = message->failure.types;; at = end) {
        unsigned long counter = strtoul(at, &end, 10);
        if (end == at)
            break;
        if (counter < warm->index->instrumented->counters)
            LIST_PUSH(arena, &counters, (uint32_t)counter);
    }
    ids_sort(&counters);
    return counters;
}

void pass_take_start(struct warm *warm, struct warm_process *process, const struct session *session)
{
    struct arena *arena = warm->worker->arena;
    for (size_t i = 0; i < session->sites.count; i++) {
        const struct message *message = &session->sites.items[i];
        if (*message->test || *message->file)
            continue;
        struct ids counters = counters_of(session->tracker.arena, warm, message);
        for (size_t k = 0; k < counters.count; k++)
            ids_insert(arena, &process->start_counters, counters.items[k]);
    }
    if (session->tracker.file)
        return;
    const struct strings lists[] = { session->used, session->opened };
    process->start_unseen |= session->opens_missed;
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        for (size_t i = 0; i < lists[k].count; i++)
            if (!strings_contain(process->start_files, lists[k].items[i]))
                LIST_PUSH(arena, &process->start_files, arena_strdup(arena, lists[k].items[i]));
}

/* The switched source that the file was compiled from, or NULL. */
static const char *switched_source_of(const struct warm *warm, struct arena *arena,
                                      const char *opened)
{
    const struct relay *relay = warm->relay;
    const char *source = relay->source_of ? relay->source_of(relay, arena, opened) : NULL;
    bool is_built = source && !text_equal(source, opened);
    return is_built && map_get(&warm->index->file_counters, source) != NOT_FOUND ? source : NULL;
}

/* A switched file that was opened, and did not run here, has been read in some other way. */
static void report_files(const struct warm *warm, struct arena *arena, const struct job *job,
                         struct event about, struct strings files, struct ids visited)
{
    strings_sort(&files);
    for (size_t i = 0; i < files.count; i++) {
        uint32_t counter = map_get(&warm->index->file_counters, files.items[i]);
        const char *source = switched_source_of(warm, arena, files.items[i]);
        about.kind = EVENT_LOADS;
        about.file = source ? source : files.items[i];
        if (!source && (counter == NOT_FOUND ||
                        !(ids_contain(visited, counter) ||
                          (!about.test && path_matches(TYPED_FILES, path_name(about.file))))))
            relay_report_use(warm->relay, arena, job, about, about.file, true);
        else
            job_report(job, about);
    }
}

void pass_report_start(const struct warm *warm, struct arena *arena, const struct job *job,
                       const struct warm_process *process)
{
    visits_report(arena, warm->index, process->start_counters, (struct event){ 0 }, job->take,
                  job->context);
    report_files(warm, arena, job, (struct event){ 0 }, process->start_files,
                 process->start_counters);
    if (process->start_unseen)
        job_report(job, (struct event){ .kind = EVENT_USES });
}

static void report_opened(const struct warm *warm, const struct pass *pass, struct ids at_load,
                          struct ids in_tests)
{
    const struct session *session = &pass->session;
    const struct result_tracker *tracker = &session->tracker;
    struct arena *arena = tracker->arena;
    struct event loading = { .group = pass->file };
    struct ids all = ids_copy(arena, pass->process->start_counters);
    for (size_t i = 0; i < at_load.count + in_tests.count; i++)
        LIST_PUSH(arena, &all,
                  i < at_load.count ? at_load.items[i] : in_tests.items[i - at_load.count]);
    ids_sort(&all);
    ids_sort(&in_tests);
    in_tests.count = tracker->marks & MARK_SPAWNED ? 0 : in_tests.count;
    report_files(warm, arena, pass->job, loading, session->forgotten, all);
    report_files(warm, arena, pass->job, loading, session->used, all);
    for (size_t i = 0; i < tracker->entries.count; i++) {
        struct event about = { .kind = EVENT_USES, .test = tracker->entries.items[i].test };
        report_files(warm, arena, pass->job, about, session->opened, in_tests);
        if (session->opens_missed)
            job_report(pass->job, about);
        about.kind = EVENT_SPAWNS;
        if (tracker->marks & MARK_SPAWNED)
            job_report(pass->job, about);
    }
}

void pass_report_trace(const struct warm *warm, const struct pass *pass)
{
    const struct session *session = &pass->session;
    struct arena *arena = session->tracker.arena;
    struct ids at_load = { 0 }, in_tests = { 0 };
    for (size_t i = 0; i < session->sites.count; i++) {
        const struct message *message = &session->sites.items[i];
        if (!*message->test && !*message->file)
            continue;
        struct ids counters = counters_of(arena, warm, message);
        struct event about = { .test = *message->test ? message->test : NULL,
                               .group = pass->file,
                               .inherited = message->number == 1 };
        visits_report(arena, warm->index, counters, about, pass->job->take, pass->job->context);
        for (size_t k = 0; pass->watched && k < counters.count; k++)
            LIST_PUSH(arena, about.test ? &in_tests : &at_load, counters.items[k]);
    }
    if (pass->watched)
        report_opened(warm, pass, at_load, in_tests);
}
