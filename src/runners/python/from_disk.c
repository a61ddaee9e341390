#include "runners/python/from_disk.h"

#include <math.h>

#include "base/file.h"

/* Only a test with so much shared set-up may have one that pytest_setup.py makes ahead. */
enum { COSTLY_SETUP_MS = 30, SETUP_LIMIT_TIMES = 4 };

static struct strings distinct(struct arena *arena, struct strings list)
{
    struct strings copy = { 0 };
    strings_extend(arena, &copy, list);
    strings_sort(&copy);
    return copy;
}

static struct ids places_of(struct arena *arena, const struct python_job *task,
                            struct test_batch batch)
{
    struct ids tests = { 0 };
    for (size_t i = 0; i < batch.ids.count; i++)
        LIST_PUSH(arena, &tests,
                  map_get(&task->worker->suite->matrix->test_ids, batch.ids.items[i]));
    ids_sort(&tests);
    return tests;
}

static void keep_load(struct python_job *task, struct test_batch batch)
{
    struct ids tests = places_of(task->arena, task, batch);
    task->servers->kept_mutant = task->job->mutant;
    for (size_t i = 0; i < tests.count; i++)
        LIST_PUSH(task->worker->arena, &task->servers->kept_load, tests.items[i]);
}

static bool leave_load(struct python_job *task, struct error *err)
{
    bool is_loaded = task->servers->kept_load.count && task->servers->cold.process;
    task->servers->kept_load.count = 0;
    return !is_loaded || (task_request_early(task, "leave", (struct load){ 0 },
                                             &(struct request){ .job = task->job }, err) &&
                          workspace_clean(task->worker->workspace, err));
}

bool task_end_kept_load(struct python_job *task, struct test_batch batch, struct error *err)
{
    struct ids wanted = { 0 };
    if (task->job->in_order && task->job->mutant == task->servers->kept_mutant)
        wanted = places_of(task->arena, task, batch);
    return (wanted.count && ids_within(wanted, task->servers->kept_load)) || leave_load(task, err);
}

/* Loads the files in a fork of the cold server, or with `fresh` in a new process. A load that runs
 * out of time is tried once more with a longer limit. */
static bool load_files(struct python_job *task, struct server *fresh, struct test_batch batch,
                       struct request *request, struct error *err)
{
    const struct job *job = task->job;
    struct strings files = distinct(task->arena, batch.files);
    struct load load = { files, batch.ids, task->edited,
                         job->trace && job->isolation == ISOLATION_COLD, !fresh };
    double setup_ms = 0;
    if (!leave_load(task, err))
        return false;
    for (size_t i = 0; load.sets_up && i < batch.terms.count; i++)
        setup_ms = fmax(setup_ms, batch.terms.items[i].setup_ms);
    struct limit limit = { job->startup.cpu_ms + SETUP_LIMIT_TIMES * setup_ms,
                           job->startup.wall_ms + SETUP_LIMIT_TIMES * setup_ms };
    for (bool last = task->load_hangs;; last = true) {
        *request = (struct request){ .job = job, .group = files.items[0], .load_limit = limit };
        if (!(fresh ? server_start(fresh, task->worker, "fresh", load, request, err)
                    : task_need_cold(task, err) &&
                          task_request_early(task, "load", load, request, err)))
            return false;
        task->unbuilt |= request->unbuilt;
        /* A hang or a crash in the set-up is that of the tests which need it, and no load error. */
        bool died_in_setup = load.sets_up && request->setting_up && !request->ready;
        task->load_hangs |= last && request->timed_out && !died_in_setup;
        load.sets_up &= !died_in_setup;
        if (request->ready)
            return true;
        if (!workspace_clean(task->worker->workspace, err))
            return false;
        if (!died_in_setup && (last || !request->timed_out))
            return true;
        limit = (struct limit){ 2 * limit.cpu_ms + 1000, 2 * limit.wall_ms + 3000 };
    }
}

static void report_load_error(const struct python_job *task, struct test_batch batch,
                              const struct request *request)
{
    const char *detail =
        request->unloaded ? text_last_lines(task->arena, request->unloaded, 1) : NULL;
    for (size_t i = 0; i < batch.ids.count; i++)
        job_report(task->job, (struct event){ .kind = EVENT_RESULT,
                                              .test = batch.ids.items[i],
                                              .outcome = OUTCOME_LOAD_ERROR,
                                              .ms = NAN,
                                              .alone = true,
                                              .watched = request->entered.known,
                                              .numbers = request->entered.functions,
                                              .detail = detail });
}

/* Runs apart the tests of each key. */
static bool run_split(struct python_job *task, struct test_batch batch, struct strings keys,
                      struct error *err)
{
    struct strings each = distinct(task->arena, keys);
    for (size_t k = 0; k < each.count && !task->unbuilt; k++) {
        struct test_batch part = { 0 };
        for (size_t i = 0; i < keys.count; i++)
            if (text_equal(keys.items[i], each.items[k]))
                task_batch_add(task->arena, &part, batch.ids.items[i], batch.files.items[i],
                               batch.terms.items[i]);
        if (!task_run_cold(task, part, err))
            return false;
    }
    return true;
}

/* A file is to blame only if it fails as the first to be loaded. A conftest is to blame for all of
 * its folder, and a package for its modules. */
static bool explain_load_error(struct python_job *task, struct test_batch batch,
                               const struct request *request, struct error *err)
{
    struct strings begun = request->loading, keys = { 0 };
    const char *failed = begun.count ? begun.items[begun.count - 1] : NULL;
    struct test_batch parts[2] = { 0 };
    for (size_t i = 0; i < batch.files.count; i++) {
        const char *file = batch.files.items[i];
        LIST_PUSH(task->arena, &keys, path_folder(task->arena, file));
        bool fails_alike = request->in_package && begun.count == 1 && text_ends_with(file, ".py") &&
                           text_equal(keys.items[i], path_folder(task->arena, failed));
        task_batch_add(task->arena, &parts[!fails_alike && !text_equal(file, failed)],
                       batch.ids.items[i], file, batch.terms.items[i]);
    }
    if (request->past_conftests && (failed || distinct(task->arena, keys).count == 1))
        keys = batch.files;
    if (distinct(task->arena, keys).count == 1) {
        report_load_error(task, batch, request);
        return true;
    }
    if (!parts[0].ids.count)
        return run_split(task, batch, keys, err);
    if (distinct(task->arena, begun).count == 1)
        report_load_error(task, parts[0], request);
    else if (!task_run_cold(task, parts[0], err))
        return false;
    return task_run_cold(task, parts[1], err);
}

bool task_run_cold(struct python_job *task, struct test_batch batch, struct error *err)
{
    struct server *cold = &task->servers->cold;
    struct strings files = distinct(task->arena, batch.files);
    const struct mutant *mutant = task->job->mutant;
    bool apart = task->job->isolation == ISOLATION_COLD || task->servers->warm.imports_interfere ||
                 (mutant && mutant->origin != ORIGIN_GENERATED);
    if (files.count > 1 && apart)
        return run_split(task, batch, batch.files, err);
    struct strings costly = { 0 };
    for (size_t i = 0; i < batch.terms.count; i++)
        LIST_PUSH(task->arena, &costly,
                  batch.terms.items[i].setup_ms >= COSTLY_SETUP_MS ? "costly" : "");
    if (distinct(task->arena, costly).count > 1)
        return run_split(task, batch, costly, err);
    struct request loaded, request = { .job = task->job };
    while (batch.ids.count && !task->unbuilt) {
        if (!load_files(task, NULL, batch, &loaded, err))
            return false;
        if (!loaded.ready)
            return task->unbuilt || explain_load_error(task, batch, &loaded, err);
        if (files.count > 1 || (loaded.safe && batch.ids.count > 1))
            break;
        /* Threads, sockets or new files from the loading would not carry over to a fork. */
        if (!task_request_run(task, cold, task_batch_slice(batch, 0, 1), true, &request, err))
            return false;
        batch = task_batch_slice(batch, 1, batch.ids.count - 1);
    }
    if (!batch.ids.count || task->unbuilt)
        return true;
    if (loaded.safe && !task_run_forks(task, cold, batch, &request, err))
        return false;
    if (cold->process)
        keep_load(task, batch);
    if (loaded.safe)
        return (mutant && !apart) || leave_load(task, err);
    return leave_load(task, err) && run_split(task, batch, batch.files, err);
}

bool task_run_in_order(struct python_job *task, struct test_batch batch, bool fresh,
                       struct error *err)
{
    struct server own = { 0 }, *server = fresh ? &own : &task->servers->cold;
    struct request request = { .ready = !fresh && task->servers->kept_load.count };
    bool ok = request.ready || load_files(task, fresh ? &own : NULL, batch, &request, err);
    task->servers->kept_load.count = 0;
    if (ok && request.ready)
        ok = task_request_run(task, server, batch, true, &request, err);
    else if (ok && !task->unbuilt)
        report_load_error(task, batch, &request);
    server_stop(&own);
    return ok;
}

bool task_run_fresh(struct python_job *task, struct test_batch batch, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < batch.ids.count && !task->unbuilt; i++) {
        struct test_batch one = task_batch_slice(batch, i, 1);
        struct server server = { 0 };
        struct request request;
        /* A library that a test imports as it runs was loaded already when the test was timed. */
        one.terms.items->if_first.cpu_ms += task->python->preload_ms;
        one.terms.items->if_first.wall_ms += task->python->preload_ms;
        ok = load_files(task, &server, one, &request, err);
        if (ok && request.ready)
            ok = task_request_run(task, &server, one, true, &request, err);
        else if (ok && !task->unbuilt)
            report_load_error(task, one, &request);
        server_stop(&server);
    }
    return ok;
}
