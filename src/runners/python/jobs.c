#include "runners/python/jobs.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "corpus/edits.h"
#include "runners/python/interpreter.h"

#define SERVER_START_MS 600e3

enum { LEAST_BATCH = 32, HEAVY_SETUP_MS = 5 };

struct servers {
    struct server warm, cold;
    bool no_warm; /* the loaded suite cannot be forked */
};

/* Some of a job's tests. */
struct batch {
    struct strings ids, files;
    LIST_OF(struct limit) limits;
};

struct task {
    struct worker *worker;
    const struct job *job;
    struct arena *arena;
    const struct python *python;
    struct servers *servers;
    struct strings edited; /* the mutant's Python files */
    bool heavy;            /* some test has shared set-up that is worth keeping for the next */
    bool swaps;            /* the warm server is to swap the mutant in */
    bool over;             /* the mutant does not compile */
    bool load_hangs;       /* confirmed at a longer limit */
};

bool python_start(struct suite *suite, struct python *python, struct error *err)
{
    suite->state = python;
    suite->can = (struct abilities){ .isolate = true,
                                     .time = true,
                                     .trace_files = true,
                                     .trace_lines = true,
                                     .shortcuts = true,
                                     .meter_cpu = true,
                                     .check_build = true };
    python->adapter = path_join(suite->arena, suite->scratch->path, "python");
    return python_find(suite, text_equal(python->driver, "pytest"), &python->program, err) &&
           embedded_unpack("adapters/python", python->adapter, err);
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
}

static void batch_add(struct arena *arena, struct batch *batch, const char *id, const char *file,
                      struct limit limit)
{
    LIST_PUSH(arena, &batch->ids, id);
    LIST_PUSH(arena, &batch->files, file ? file : "");
    LIST_PUSH(arena, &batch->limits, limit);
}

static struct batch batch_slice(struct batch batch, size_t first, size_t count)
{
    return (struct batch){ { batch.ids.items + first, count, 0 },
                           { batch.files.items + first, count, 0 },
                           { batch.limits.items + first, count, 0 } };
}

static struct strings distinct(struct arena *arena, struct strings list)
{
    struct strings copy = { 0 };
    strings_extend(arena, &copy, list);
    strings_sort(&copy);
    return copy;
}

static void put_swap(struct json_writer *out, const struct task *task)
{
    const struct edit *edit = task->job->mutant->edits.items;
    const struct source_file *file = &task->worker->suite->matrix->files.items[edit->file];
    const char *name = strstr(file->content.data + edit->unit_start, "def") + 3;
    name += strspn(name, " \t");
    json_open(out, "swap", '{');
    json_put_text(out, "mutant", task->job->mutant->id);
    json_put_text(out, "file", file->path);
    json_put_bytes(out, "name", (struct bytes){ name, strcspn(name, " \t([") });
    json_put_integer(out, "line", edits_line_at(file->content, edit->unit_start));
    json_put_integer(out, "start", edit->unit_start);
    json_put_integer(out, "end",
                     (long long)(edit->unit_end + edit->text.size + edit->start - edit->end));
    json_close(out, '}');
}

static bool ask_run(struct task *task, struct server *server, struct batch batch, bool here,
                    struct exchange *exchange, struct error *err)
{
    struct limit *limits =
        arena_copy(task->arena, batch.limits.items, batch.limits.count * sizeof *limits);
    if (batch.limits.count)
        *limits = limit_times(*limits, task->job->lone_factor);
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "op", "run");
    json_put_strings(&out, "tests", batch.ids);
    json_open(&out, "limits", '[');
    for (size_t i = 0; i < batch.limits.count; i++)
        json_put_integer(&out, NULL, (long long)limits[i].cpu_ms + 1);
    json_close(&out, ']');
    json_put_bool(&out, "here", here);
    json_put_bool(&out, "direct",
                  (task->job->isolation < ISOLATION_COLD || task->job->trace) &&
                      !task->job->whole_suite);
    json_put_bool(&out, "heavy", task->heavy);
    json_put_bool(&out, "trace", task->job->trace);
    json_put_bool(&out, "describe", !task->job->mutant);
    if (task->swaps)
        put_swap(&out, task);
    else
        json_put_null(&out, "swap");
    json_close(&out, '}');
    *exchange = (struct exchange){ .job = task->job,
                                   .tests = batch.ids,
                                   .limits = limits,
                                   .load_limit = { SERVER_START_MS, SERVER_START_MS } };
    if (!server_ask(server, &out, exchange, err))
        return false;
    task->over |= exchange->unbuilt;
    return workspace_clean(task->worker->workspace, err);
}

/* Runs the batch in forks from a late point: one for as many tests as leave no trace, or one each.
 */
static bool run_forks(struct task *task, struct server *server, struct batch batch,
                      struct exchange *last, struct error *err)
{
    bool alone = task->job->isolation != ISOLATION_SHARED || task->python->always_alone;
    size_t done = 0, size = alone ? 1 : batch.ids.count;
    do {
        size_t count = size < batch.ids.count - done ? size : batch.ids.count - done;
        if (!ask_run(task, server, batch_slice(batch, done, count), false, last, err))
            return false;
        done += last->finished;
        /* Where tests keep ending their fork, do not send all the rest each time. */
        size = alone ? 1 : LEAST_BATCH + 4 * last->finished;
    } while (done < batch.ids.count && last->finished && server->process);
    return true;
}

/* Servers start on clean code, whatever the job. */
static bool start_on_clean(struct task *task, struct server *server, const char *mode,
                           struct exchange *exchange, struct error *err)
{
    struct worker *worker = task->worker;
    struct job clean = *task->job;
    clean.mutant = NULL;
    *exchange =
        (struct exchange){ .job = &clean, .load_limit = { SERVER_START_MS, SERVER_START_MS } };
    bool ok = workspace_apply(worker->workspace, worker->suite->matrix, NULL, err) &&
              server_start(server, worker, mode, (struct load){ 0 }, exchange, err) &&
              workspace_clean(worker->workspace, err) &&
              workspace_apply(worker->workspace, worker->suite->matrix, task->job->mutant, err);
    exchange->job = NULL;
    return ok;
}

static bool need_cold(struct task *task, struct error *err)
{
    struct exchange exchange;
    double began_ms = clock_ms();
    if (task->servers->cold.process)
        return true;
    if (!start_on_clean(task, &task->servers->cold, "cold", &exchange, err))
        return false;
    ((struct python *)task->worker->suite->state)->preload_ms = clock_ms() - began_ms;
    return exchange.ready || FAIL(err, ERROR_UNTRUSTED, "Python ended before it loaded a test:\n%s",
                                  text_last_lines(task->arena, exchange.output, 15));
}

static bool need_warm(struct task *task, struct error *err)
{
    struct servers *servers = task->servers;
    struct exchange exchange;
    if (servers->warm.process || servers->no_warm)
        return true;
    if (!start_on_clean(task, &servers->warm, "warm", &exchange, err))
        return false;
    servers->no_warm = !exchange.ready || !exchange.safe;
    if (servers->no_warm)
        server_stop(&servers->warm);
    return true;
}

static bool ask_early(struct task *task, const char *op, struct load load,
                      struct exchange *exchange, struct error *err)
{
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "op", op);
    server_put_load(&out, load, exchange);
    json_close(&out, '}');
    bool ok = server_ask(&task->servers->cold, &out, exchange, err);
    task->over |= exchange->unbuilt;
    return ok;
}

/* Loads the files in a fork of the cold server, or with `fresh` in a new process. A load that runs
 * out of time is tried once more with a longer limit. */
static bool load_files(struct task *task, struct server *fresh, struct batch batch,
                       struct exchange *exchange, struct error *err)
{
    const struct job *job = task->job;
    struct strings files = distinct(task->arena, batch.files);
    struct load load = { files, batch.ids, task->edited,
                         job->trace && job->isolation == ISOLATION_COLD };
    struct limit limit = job->startup;
    for (bool last = task->load_hangs;; last = true) {
        *exchange = (struct exchange){ .job = job, .group = files.items[0], .load_limit = limit };
        if (!(fresh ? server_start(fresh, task->worker, "fresh", load, exchange, err)
                    : need_cold(task, err) && ask_early(task, "load", load, exchange, err)))
            return false;
        task->over |= exchange->unbuilt;
        task->load_hangs |= last && exchange->timed_out;
        if (exchange->ready)
            return true;
        if (!workspace_clean(task->worker->workspace, err))
            return false;
        if (last || !exchange->timed_out)
            return true;
        limit = (struct limit){ 2 * limit.cpu_ms + 1000, 2 * limit.wall_ms + 3000 };
    }
}

static void report_load_error(const struct task *task, struct batch batch,
                              const struct exchange *exchange)
{
    const char *detail =
        exchange->unloaded ? text_last_lines(task->arena, exchange->unloaded, 1) : NULL;
    for (size_t i = 0; i < batch.ids.count; i++)
        job_report(task->job, (struct event){ .kind = EVENT_RESULT,
                                              .test = batch.ids.items[i],
                                              .outcome = OUTCOME_LOAD_ERROR,
                                              .ms = NAN,
                                              .alone = true,
                                              .detail = detail });
}

static bool run_cold(struct task *task, struct batch batch, struct error *err);

/* Runs apart the tests of each key. */
static bool run_split(struct task *task, struct batch batch, struct strings keys, struct error *err)
{
    struct strings each = distinct(task->arena, keys);
    for (size_t k = 0; k < each.count && !task->over; k++) {
        struct batch part = { 0 };
        for (size_t i = 0; i < keys.count; i++)
            if (text_equal(keys.items[i], each.items[k]))
                batch_add(task->arena, &part, batch.ids.items[i], batch.files.items[i],
                          batch.limits.items[i]);
        if (!run_cold(task, part, err))
            return false;
    }
    return true;
}

/* A file is to blame only if it fails as the first to be loaded. A conftest is to blame for all of
 * its folder. */
static bool explain_load_error(struct task *task, struct batch batch,
                               const struct exchange *exchange, struct error *err)
{
    struct strings begun = exchange->loading, keys = { 0 };
    const char *failed = begun.count ? begun.items[begun.count - 1] : NULL;
    struct batch parts[2] = { 0 };
    for (size_t i = 0; i < batch.files.count; i++) {
        const char *file = batch.files.items[i];
        LIST_PUSH(task->arena, &keys,
                  exchange->past_conftests ? file : path_folder(task->arena, file));
        batch_add(task->arena, &parts[!text_equal(file, failed)], batch.ids.items[i], file,
                  batch.limits.items[i]);
    }
    if (distinct(task->arena, keys).count == 1) {
        report_load_error(task, batch, exchange);
        return true;
    }
    if (!parts[0].ids.count)
        return run_split(task, batch, keys, err);
    if (distinct(task->arena, begun).count == 1)
        report_load_error(task, parts[0], exchange);
    else if (!run_cold(task, parts[0], err))
        return false;
    return run_cold(task, parts[1], err);
}

static bool run_cold(struct task *task, struct batch batch, struct error *err)
{
    struct server *cold = &task->servers->cold;
    struct strings files = distinct(task->arena, batch.files);
    const struct mutant *mutant = task->job->mutant;
    bool apart = task->job->isolation == ISOLATION_COLD || task->servers->warm.entangled ||
                 (mutant && mutant->origin != ORIGIN_GENERATED);
    if (files.count > 1 && apart)
        return run_split(task, batch, batch.files, err);
    struct exchange loaded, exchange = { .job = task->job };
    while (batch.ids.count && !task->over) {
        if (!load_files(task, NULL, batch, &loaded, err))
            return false;
        if (!loaded.ready)
            return task->over || explain_load_error(task, batch, &loaded, err);
        if (files.count > 1 || (loaded.safe && batch.ids.count > 1))
            break;
        /* Threads, sockets or new files from the loading would not carry over to a fork. */
        if (!ask_run(task, cold, batch_slice(batch, 0, 1), true, &exchange, err))
            return false;
        batch = batch_slice(batch, 1, batch.ids.count - 1);
    }
    if (!batch.ids.count || task->over)
        return true;
    if (loaded.safe && !run_forks(task, cold, batch, &exchange, err))
        return false;
    exchange = (struct exchange){ .job = task->job };
    if (cold->process && !ask_early(task, "leave", (struct load){ 0 }, &exchange, err))
        return false;
    return workspace_clean(task->worker->workspace, err) &&
           (loaded.safe || run_split(task, batch, batch.files, err));
}

static bool run_fresh(struct task *task, struct batch batch, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < batch.ids.count && !task->over; i++) {
        struct batch one = batch_slice(batch, i, 1);
        struct server server = { 0 };
        struct exchange exchange;
        /* A library that a test imports as it runs was loaded already when the test was timed. */
        one.limits.items->cpu_ms += task->python->preload_ms;
        one.limits.items->wall_ms += task->python->preload_ms;
        ok = load_files(task, &server, one, &exchange, err);
        if (ok && exchange.ready)
            ok = ask_run(task, &server, one, true, &exchange, err);
        else if (ok && !task->over)
            report_load_error(task, one, &exchange);
        server_stop(&server);
    }
    return ok;
}

static bool run_suite(struct task *task, struct batch batch, struct error *err)
{
    struct server server = { 0 };
    struct exchange exchange = { .job = task->job, .load_limit = task->job->startup };
    if (!server_start(&server, task->worker, "suite", (struct load){ 0 }, &exchange, err))
        return false;
    if (!exchange.ready) {
        const char *cause = exchange.unloaded ? exchange.unloaded : exchange.output;
        error_set(err, ERROR_INPUT, "the tests cannot be collected%s:\n%s",
                  exchange.timed_out ? " in time" : "", text_last_lines(task->arena, cause, 20));
        return FAIL_HINT(err,
                         "mend that; if the tests run without killrate, check that '%s' is their "
                         "interpreter (--python)",
                         task->python->program);
    }
    for (size_t i = 0; !task->job->tests.count && i < exchange.listed.count; i++)
        if (!i || !text_equal(exchange.listed.items[i - 1], exchange.listed.items[i]))
            batch_add(task->arena, &batch, exchange.listed.items[i], NULL, task->job->unlisted);
    bool ok = ask_run(task, &server, batch, true, &exchange, err);
    server_stop(&server);
    if (!ok || !exchange.foreign)
        return ok;
    error_set(err, ERROR_UNTRUSTED,
              "the tests load '%s' itself, not killrate's copy of it, so they "
              "would never see a mutant",
              exchange.foreign);
    return FAIL_HINT(err,
                     "remove the absolute path to the project from the tests or their settings");
}

static bool edits_any(const struct task *task, struct strings files)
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
static bool run_warm(struct task *task, struct batch *batch, bool *all_done, struct error *err)
{
    const struct job *job = task->job;
    struct servers *servers = task->servers;
    const struct mutant *mutant = job->mutant;
    if (job->isolation >= ISOLATION_COLD || (mutant && mutant->origin != ORIGIN_GENERATED))
        return true;
    if (!need_warm(task, err))
        return false;
    /* The clean code's effects on other modules would still be there. */
    if (servers->no_warm || (job->loading.count && servers->warm.entangled) ||
        (mutant && !mutant->edits.items->unit_end))
        return true;
    struct batch parts[2] = { 0 };
    for (size_t i = 0; i < batch->ids.count; i++)
        batch_add(task->arena, &parts[ids_contain(job->loading, job->tests.items[i])],
                  batch->ids.items[i], batch->files.items[i], batch->limits.items[i]);
    if (!parts[0].ids.count && parts[1].ids.count)
        return true;
    struct exchange last = { 0 };
    task->swaps = mutant != NULL;
    if (!run_forks(task, &servers->warm, parts[0], &last, err))
        return false;
    task->swaps = false;
    if (last.unswappable)
        return true;
    *batch = parts[1];
    *all_done = task->over || !batch->ids.count;
    return true;
}

static bool run_forked(struct task *task, struct batch batch, struct error *err)
{
    const struct job *job = task->job;
    struct servers *servers = task->servers;
    bool all_done = false;
    if (!run_warm(task, &batch, &all_done, err))
        return false;
    if (all_done)
        return true;
    if (!need_cold(task, err))
        return false;
    struct strings early = servers->cold.startup_files;
    for (size_t i = 0; job->trace && i < early.count; i++)
        job_report(job, (struct event){ .kind = EVENT_USES, .file = early.items[i] });
    if (!batch.ids.count)
        return ask_early(task, "check", (struct load){ .edited = task->edited },
                         &(struct exchange){ .job = job }, err);
    /* The early point has read the settings and listed some folders. */
    return edits_any(task, early) ? run_fresh(task, batch, err) : run_cold(task, batch, err);
}

bool python_run(struct worker *worker, const struct job *job, struct error *err)
{
    const struct matrix *matrix = worker->suite->matrix;
    struct task task = { .worker = worker,
                         .job = job,
                         .arena = worker->scratch,
                         .python = worker->suite->state,
                         .servers = worker->state };
    /* A sabotaged file must reach the tests, though it does not compile. */
    for (size_t i = 0; job->mutant_place != NOT_FOUND && i < job->mutant->edits.count; i++) {
        const struct edit *edit = &job->mutant->edits.items[i];
        const char *path = matrix->files.items[edit->file].path;
        if (edit->kind != EDIT_DELETE_FILE && text_ends_with(path, ".py"))
            LIST_PUSH(task.arena, &task.edited, path);
    }
    struct batch batch = { 0 };
    for (size_t i = 0; i < job->tests.count; i++) {
        const struct test *test = &matrix->tests.items[job->tests.items[i]];
        batch_add(task.arena, &batch, test->id, test->file, job->limits[i]);
        task.heavy |= test->setup_ms > HEAVY_SETUP_MS;
    }
    if (job->whole_suite)
        return run_suite(&task, batch, err);
    return job->isolation == ISOLATION_FRESH && batch.ids.count ? run_fresh(&task, batch, err)
                                                                : run_forked(&task, batch, err);
}
