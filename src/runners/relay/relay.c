#include "runners/relay/relay.h"

#include <string.h>

#include "base/file.h"
#include "runners/relay/session.h"

size_t relay_part_of(const struct relay *relay, const char *file)
{
    size_t best = 0, best_size = 0;
    for (size_t i = 0; file && i < relay->parts.count; i++) {
        const char *folder = relay->parts.items[i];
        if ((!*folder || path_below(folder, file)) && strlen(folder) >= best_size) {
            best = i;
            best_size = strlen(folder);
        }
    }
    return best;
}

bool relay_launch(const struct relay *relay, struct arena *arena, size_t part,
                  const struct request *request, const char *folder, struct launch *launch,
                  struct error *err)
{
    const char *path = path_join(arena, folder, "plan");
    launch->folder = path_join(arena, request->root, relay->parts.items[part]);
    strings_add(arena, &launch->env, arena_printf(arena, "KILLRATE_PLAN=%s", path),
                arena_printf(arena, "PWD=%s", launch->folder), NULL);
    relay->command(relay, arena, part, request, launch);
    return request_write(request, path, err);
}

static struct session session_for(const struct relay *relay, struct worker *worker,
                                  const struct job *job, size_t part)
{
    return (struct session){ .relay = relay,
                             .worker = worker,
                             .job = job,
                             .part = part,
                             .tracker = { .arena = arena_new(),
                                          .whole_suite = job_is_suite(job),
                                          .limit_ms = job->unlisted.wall_ms } };
}

void relay_report_use(const struct relay *relay, struct arena *arena, const struct job *job,
                      struct event about, const char *opened, bool switched)
{
    about.kind = EVENT_USES;
    about.file = relay->source_of ? relay->source_of(relay, arena, opened) : opened;
    job_report(job, about);
    struct strings sources =
        relay->built_from ? relay->built_from(relay, opened, switched) : (struct strings){ 0 };
    for (size_t i = 0; i < sources.count; i++) {
        about.file = sources.items[i];
        job_report(job, about);
    }
}

static void report_uses(const struct session *session, const char *test)
{
    const struct strings lists[] = { session->used, session->opened };
    if (session->opens_missed)
        job_report(session->job, (struct event){ .kind = EVENT_USES, .test = test });
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        for (size_t i = 0; i < lists[k].count; i++)
            relay_report_use(session->relay, session->tracker.arena, session->job,
                             (struct event){ .test = test }, lists[k].items[i], false);
}

static void report_test(const struct session *session, const struct entry *entry)
{
    job_report(session->job, (struct event){ .kind = EVENT_TEST,
                                             .test = entry->test,
                                             .file = entry->file,
                                             .line = entry->line,
                                             .test_code = true });
    uint32_t setup = entry->file ? map_get(&session->setup_places, entry->file) : NOT_FOUND;
    if (setup != NOT_FOUND)
        job_report(session->job,
                   (struct event){ .kind = EVENT_FIXTURE,
                                   .test = entry->test,
                                   .name = entry->file,
                                   .inherited = session->worker->suite->can.keeps_files,
                                   .ms = session->setup_ms.items[setup] });
}

static void report(const struct session *session)
{
    const struct job *job = session->job;
    const struct result_tracker *tracker = &session->tracker;
    if (job->mutant && tracker->unbuilt) {
        job_report(job, (struct event){ .kind = EVENT_UNBUILT, .detail = tracker->unbuilt });
        return;
    }
    for (size_t i = 0; i < tracker->entries.count; i++) {
        const struct entry *entry = &tracker->entries.items[i];
        if (job_is_suite(job))
            report_test(session, entry);
        if (job->trace)
            report_uses(session, entry->test);
        if (entry->outcome != OUTCOME_UNKNOWN)
            job_report(job, (struct event){ .kind = EVENT_RESULT,
                                            .test = entry->test,
                                            .outcome = entry->outcome,
                                            .ms = entry->ms,
                                            .alone = entry->alone,
                                            .shared_failure = entry->shared_failure,
                                            .detail = entry->detail });
    }
}

static bool check_loaded(const struct session *session, bool advanced, struct error *err)
{
    const struct result_tracker *tracker = &session->tracker;
    const char *name = session->relay->name;
    if (tracker->broken.file)
        error_set(err, ERROR_INPUT, "%s cannot load '%s' on clean code: %s", name,
                  *tracker->broken.file ? tracker->broken.file : "the tests",
                  failure_detail(tracker->arena, &tracker->broken.failure));
    else if (!tracker->done && !advanced)
        error_set(err, ERROR_INPUT, "%s stopped early on clean code%s%s:\n%s", name,
                  tracker->file ? ", in " : "", tracker->file ? tracker->file : "",
                  text_last_lines(tracker->arena, session->process.output, 15));
    else
        return true;
    return FAIL_HINT(err, "check that the tests run without killrate, and any arguments after --");
}

/* A test that ends the process hides the files after it, so we go on without those that ran. */
static bool discover(const struct relay *relay, struct worker *worker, const struct job *job,
                     size_t part, struct error *err)
{
    struct strings finished = { 0 };
    strings_extend(worker->scratch, &finished, worker->suite->skipped.tests);
    for (bool done = false; !done;) {
        struct session session = session_for(relay, worker, job, part);
        arena_adopt(worker->scratch, session.tracker.arena);
        session.request = (struct request){ .tests = finished, .except = true };
        if (!session_run(&session, err))
            return false;
        for (size_t i = 0; i < session.tracker.entries.count; i++)
            if (session.tracker.entries.items[i].outcome != OUTCOME_UNKNOWN)
                LIST_PUSH(worker->scratch, &finished, session.tracker.entries.items[i].test);
        if (!check_loaded(&session, finished.count > session.request.tests.count, err))
            return false;
        report(&session);
        done = session.tracker.done;
    }
    return true;
}

static void choose_files(struct arena *arena, const struct matrix *matrix, struct request *request)
{
    struct map seen = { 0 };
    strings_sort(&request->files);
    for (size_t i = 0; i < request->files.count; i++)
        map_put(arena, &seen, request->files.items[i], 1);
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const char *file = matrix->tests.items[t].file;
        if (file && map_get(&seen, file) == NOT_FOUND) {
            map_put(arena, &seen, file, 1);
            LIST_PUSH(arena, &request->others, file);
        }
    }
}

/* Runs those of the job's tests from `first` up to `end` that are in the part, in one process. */
static bool run_some(const struct relay *relay, struct worker *worker, const struct job *job,
                     size_t part, size_t first, size_t end, struct error *err)
{
    const struct matrix *matrix = worker->suite->matrix;
    struct session session = session_for(relay, worker, job, part);
    struct arena *arena = session.tracker.arena;
    for (size_t i = first; i < end; i++) {
        const struct test *test = &matrix->tests.items[job->tests.items[i]];
        if (relay_part_of(relay, test->file) != part)
            continue;
        tracker_expect(&session.tracker, test->id, test->file, job->limits[i].wall_ms)
            ->first_limit_ms = job->limits_if_first[i].wall_ms;
        LIST_PUSH(arena, &session.request.tests, test->id);
        if (test->file)
            LIST_PUSH(arena, &session.request.files, test->file);
    }
    choose_files(arena, matrix, &session.request);
    bool ok = !session.request.tests.count || session_run(&session, err);
    if (ok)
        report(&session);
    arena_free(arena);
    return ok;
}

bool relay_run(const struct relay *relay, struct worker *worker, const struct job *job,
               struct error *err)
{
    bool ok = true;
    if (job_is_suite(job) || job->isolation == ISOLATION_SHARED) {
        for (size_t part = 0; ok && part < relay->parts.count; part++)
            ok = job->kind == JOB_DISCOVER
                     ? discover(relay, worker, job, part, err)
                     : run_some(relay, worker, job, part, 0, job->tests.count, err);
        return ok;
    }
    for (size_t i = 0; ok && i < job->tests.count; i++) {
        const char *file = worker->suite->matrix->tests.items[job->tests.items[i]].file;
        ok = (!i || workspace_clean(worker->workspace, err)) &&
             run_some(relay, worker, job, relay_part_of(relay, file), i, i + 1, err);
    }
    return ok;
}
