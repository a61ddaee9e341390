#include "runners/python/jobs.h"

#include "base/embedded.h"
#include "base/file.h"
#include "runners/python/from_disk.h"
#include "runners/python/interpreter.h"

/* Within a longer limit than COUNTED_LIMIT_MS a hang may fill the memory, which is no kill. So only
 * a quicker test is ended by its calls. */
enum { HEAVY_SETUP_MS = 5, COUNTED_LIMIT_MS = 100 };

/* The adapter lists each database that it makes on a server. */
static bool arrange_to_drop_databases(struct arena *arena, struct python *python, struct error *err)
{
    const char *list = path_join(arena, python->adapter, "databases.jsonl");
    struct strings argv = { 0 };
    strings_add(arena, &argv, "env", "-u", "PYTHONSAFEPATH", python->program, "-B",
                path_join(arena, python->adapter, "killrate_drop.py"), list, NULL);
    return cleanup_arrange(&python->drop_databases, list, argv, err);
}

bool python_start(struct suite *suite, struct python *python, struct error *err)
{
    suite->state = python;
    suite->can = (struct abilities){ .isolate = true,
                                     .time = true,
                                     .trace_files = true,
                                     .trace_lines = true,
                                     .trace_suite = true,
                                     .watches = true,
                                     .searches = !python->always_alone,
                                     .shortcuts = true,
                                     .meter_cpu = true,
                                     .check_build = true };
    call_limits_open(suite->arena, &python->call_limits);
    python_forms_open(suite->arena, &python->forms);
    python->adapter = path_join(suite->arena, suite->temp_root->path, "python");
    return python_find(suite, python->package, &python->program, err) &&
           embedded_unpack("adapters/python", python->adapter, err) &&
           (!suite->matrix || arrange_to_drop_databases(suite->arena, python, err));
}

void python_stop(struct suite *suite)
{
    if (suite->state)
        cleanup_run(&((struct python *)suite->state)->drop_databases);
}

bool python_open(struct worker *worker, struct error *err)
{
    (void)err;
    worker->state = ARENA_NEW(worker->arena, struct servers);
    return true;
}

void python_close(struct worker *worker)
{
    struct servers *servers = worker->state;
    if (!servers)
        return;
    server_stop(&servers->warm);
    server_stop(&servers->cold);
    servers->kept_load.count = 0;
}

static void ignore_event(void *context, const struct event *event)
{
    (void)context;
    (void)event;
}

void python_release(struct worker *worker)
{
    struct job job = { .take = ignore_event };
    struct python_job task = { .worker = worker, .job = &job, .servers = worker->state };
    if (worker->workspace->in_use)
        task_end_search(&task, &(struct error){ 0 });
}

void python_reset(struct worker *worker)
{
    python_close(worker);
    ((struct servers *)worker->state)->no_warm = false;
}

static bool run_suite(struct python_job *task, struct test_batch batch, struct error *err)
{
    struct server server = { 0 };
    struct request request = { .job = task->job, .load_limit = task->job->startup };
    struct load load = { .tests = batch.ids, .trace = task->job->trace };
    if (!server_start(&server, task->worker, "suite", load, &request, err))
        return false;
    if (!request.ready) {
        const char *cause = request.unloaded ? request.unloaded : request.output;
        error_set(err, ERROR_INPUT, "the tests cannot be collected%s:\n%s",
                  request.timed_out ? " in time" : "", text_last_lines(task->arena, cause, 20));
        return FAIL_HINT(err,
                         "mend that; if the tests run without killrate, check that '%s' is their "
                         "interpreter (--python)",
                         task->python->program);
    }
    for (size_t i = 0; task->job->kind == JOB_DISCOVER && i < request.listed.count; i++)
        if (!i || !text_equal(request.listed.items[i - 1], request.listed.items[i]))
            task_batch_add(task->arena, &batch, request.listed.items[i], NULL,
                           (struct test_terms){ .usual = task->job->unlisted,
                                                .if_first = task->job->unlisted });
    bool ok = task_request_run(task, &server, batch, true, &request, err);
    server_stop(&server);
    if (!ok || !request.loaded_outside_copy)
        return ok;
    error_set(err, ERROR_UNTRUSTED,
              "the tests load '%s' itself, not killrate's copy of it, so they "
              "would never see a mutant",
              request.loaded_outside_copy);
    return FAIL_HINT(err,
                     "remove the absolute path to the project from the tests or their settings");
}

static bool edits_any(const struct python_job *task, struct strings files)
{
    const struct mutant *mutant = task->job->mutant;
    bool found = false;
    for (size_t i = 0; mutant && i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        found |= edit->kind != EDIT_REPLACE ||
                 strings_contain(files, task->worker->suite->matrix->files.items[edit->file].path);
    }
    return found;
}

/* Runs on the warm server the tests that can be, and leaves the others in the batch. A swap will do
 * where the mutant lies in a function's body that does not run while the test is loaded. */
static bool run_warm(struct python_job *task, struct test_batch *batch, bool *all_done,
                     struct error *err)
{
    const struct job *job = task->job;
    struct servers *servers = task->servers;
    const struct mutant *mutant = job->mutant;
    if (job->isolation >= ISOLATION_COLD || (mutant && mutant->origin != ORIGIN_GENERATED))
        return true;
    if (!task_need_warm(task, err))
        return false;
    /* The clean code's effects on other modules would still be there. */
    if (servers->no_warm || (job->loading.count && servers->warm.imports_interfere) ||
        (mutant && !mutant->edits.items->unit_end))
        return true;
    struct test_batch parts[2] = { 0 };
    for (size_t i = 0; i < batch->ids.count; i++)
        task_batch_add(task->arena, &parts[ids_contain(job->loading, job->tests.items[i])],
                       batch->ids.items[i], batch->files.items[i], batch->terms.items[i]);
    if (parts[1].ids.count && (job->in_order || !parts[0].ids.count))
        return true;
    struct request last = { 0 };
    task->swaps = true;
    if (job->search && !task_search(task, parts[0], &last, err))
        return false;
    *all_done = last.finished || task->unbuilt;
    if (*all_done)
        return true;
    if (!task_end_search(task, err))
        return false;
    if (!task_run_forks(task, &servers->warm, parts[0], &last, err))
        return false;
    task->swaps = false;
    if (last.unswappable)
        return true;
    *batch = parts[1];
    *all_done = task->unbuilt || !batch->ids.count;
    return true;
}

static bool run_forked(struct python_job *task, struct test_batch batch, struct error *err)
{
    const struct job *job = task->job;
    struct servers *servers = task->servers;
    bool all_done = false;
    if (!run_warm(task, &batch, &all_done, err))
        return false;
    if (all_done)
        return true;
    if ((task->worker->workspace->in_use && !task_end_search(task, err)) ||
        !task_need_cold(task, err))
        return false;
    struct strings early = servers->cold.startup_files;
    for (size_t i = 0; job->trace && i < early.count; i++)
        job_report(job, (struct event){ .kind = EVENT_USES, .file = early.items[i] });
    if (job->kind == JOB_BUILD)
        return task_request_early(task, "check", (struct load){ .edited = task->edited },
                                  &(struct request){ .job = job }, err);
    /* The early point has read the settings and listed some folders. */
    if (job->in_order)
        return task_run_in_order(task, batch, edits_any(task, early), err);
    return edits_any(task, early) ? task_run_fresh(task, batch, err)
                                  : task_run_cold(task, batch, err);
}

static bool run_job(struct worker *worker, const struct job *job, struct error *err)
{
    const struct matrix *matrix = worker->suite->matrix;
    struct python *python = worker->suite->state;
    struct python_job task = { .worker = worker,
                               .job = job,
                               .arena = worker->scratch,
                               .python = python,
                               .servers = worker->state };
    /* A sabotaged file must reach the tests, though it does not compile. */
    for (size_t i = 0; job->mutant_index != NOT_FOUND && i < job->mutant->edits.count; i++) {
        const struct edit *edit = &job->mutant->edits.items[i];
        const char *path = matrix->files.items[edit->file].path;
        if (edit->kind != EDIT_DELETE_FILE && text_ends_with(path, ".py"))
            LIST_PUSH(task.arena, &task.edited, path);
    }
    struct test_batch batch = { 0 };
    for (size_t i = 0; i < job->tests.count; i++) {
        const struct test *test = &matrix->tests.items[job->tests.items[i]];
        uint32_t most_calls = job->may_count_work && job->limits[i].cpu_ms < COUNTED_LIMIT_MS
                                  ? call_limits_get(&python->call_limits, test->id)
                                  : 0;
        task_batch_add(task.arena, &batch, test->id, test->file,
                       (struct test_terms){ job->limits[i], job->limits_if_first[i], test->setup_ms,
                                            ids_contain(job->controls, job->tests.items[i]),
                                            most_calls });
        task.heavy |= test->setup_ms > HEAVY_SETUP_MS;
    }
    if (!task_end_kept_load(&task, batch, err) ||
        (worker->workspace->in_use && !job->keeps_setup && !task_end_search(&task, err)))
        return false;
    if (job_is_suite(job))
        return run_suite(&task, batch, err);
    return job->isolation == ISOLATION_FRESH && batch.ids.count ? task_run_fresh(&task, batch, err)
                                                                : run_forked(&task, batch, err);
}

bool python_run(struct worker *worker, const struct job *job, struct error *err)
{
    struct python *python = worker->suite->state;
    return python_forms_run(&python->forms, run_job, worker, job, err);
}
