#include "runners/python/task.h"

#include <string.h>

#include "base/clock.h"
#include "model/edits.h"

#define SERVER_START_MS 600e3

enum {
    LEAST_BATCH = 128,
    LEAST_SHARING_TRIES = 30,
    RETRY_SHARING = 20,
    MOST_FORKS_ENDED = 3,
    MOST_CHECKED_LONE_TESTS = 16,
    LARGE_PROCESS_MB = 70,
    LEAST_BATCH_IF_LARGE = 64
};

void task_batch_add(struct arena *arena, struct test_batch *batch, const char *id, const char *file,
                    struct test_terms terms)
{
    LIST_PUSH(arena, &batch->ids, id);
    LIST_PUSH(arena, &batch->files, file ? file : "");
    LIST_PUSH(arena, &batch->terms, terms);
}

struct test_batch task_batch_slice(struct test_batch batch, size_t first, size_t count)
{
    return (struct test_batch){ { batch.ids.items + first, count, 0 },
                                { batch.files.items + first, count, 0 },
                                { batch.terms.items + first, count, 0 } };
}

static void put_swap(struct json_writer *out, const struct python_job *task)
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

/* A survivor with a test that may have left something behind costs a run of its tests' files. */
static bool checks_lone_test(const struct python_job *task, const struct server *server)
{
    size_t count = task->job->tests.count;
    return task->job->mutant && !task->searches &&
           (server->base_mb <= LARGE_PROCESS_MB
                ? count <= MOST_CHECKED_LONE_TESTS
                : count == 1 && task->swaps && task->servers->sharing_tries);
}

bool task_request_run(struct python_job *task, struct server *server, struct test_batch batch,
                      bool here, struct request *request, struct error *err)
{
    struct limit *limits = ARENA_ARRAY(task->arena, struct limit, batch.terms.count);
    for (size_t i = 0; i < batch.terms.count; i++)
        limits[i] = i ? batch.terms.items[i].usual : batch.terms.items[i].if_first;
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "op", "run");
    json_put_strings(&out, "tests", batch.ids);
    json_open(&out, "limits", '[');
    for (size_t i = 0; i < batch.terms.count; i++)
        json_put_integer(&out, NULL, (long long)limits[i].cpu_ms + 1);
    json_close(&out, ']');
    json_open(&out, "most_calls", '[');
    for (size_t i = 0; i < batch.terms.count; i++)
        json_put_integer(&out, NULL, batch.terms.items[i].most_calls);
    json_close(&out, ']');
    json_open(&out, "controls", '[');
    for (size_t i = 0; i < batch.terms.count; i++)
        if (batch.terms.items[i].control)
            json_put_integer(&out, NULL, (long long)i);
    json_close(&out, ']');
    json_put_bool(&out, "here", here);
    json_put_bool(&out, "reuses",
                  task->job->isolation < ISOLATION_COLD && !task->searches && !task->job->in_order);
    json_put_bool(&out, "search", task->searches);
    json_put_bool(&out, "keeps", task->searches && task->job->keeps_setup);
    json_put_bool(&out, "direct",
                  (task->job->isolation < ISOLATION_COLD || task->job->trace) &&
                      !job_is_suite(task->job));
    json_put_bool(&out, "in_order", task->job->in_order);
    json_put_bool(&out, "compares", batch.ids.count > 1 || checks_lone_test(task, server));
    json_put_bool(&out, "heavy", task->heavy);
    json_put_bool(&out, "trace", task->job->trace);
    json_put_bool(&out, "describe", !task->job->mutant);
    if (task->swaps && task->job->mutant)
        put_swap(&out, task);
    else
        json_put_null(&out, "swap");
    json_close(&out, '}');
    *request =
        (struct request){ .group = task->job->isolation == ISOLATION_COLD && batch.files.count
                                       ? *batch.files.items
                                       : NULL,
                          .job = task->job,
                          .tests = batch.ids,
                          .limits = limits,
                          .load_limit = { SERVER_START_MS, SERVER_START_MS } };
    if (!server_request(server, &out, request, err))
        return false;
    task->unbuilt |= request->unbuilt;
    return workspace_clean(task->worker->workspace, err);
}

static void take_searched(void *context, const struct event *event)
{
    struct event searched = *event;
    searched.searched = true;
    searched.alone = false;
    job_report(context, searched);
}

bool task_search(struct python_job *task, struct test_batch batch, struct request *request,
                 struct error *err)
{
    struct job original = *task->job, job = original;
    struct python_job search = *task;
    job.take = take_searched;
    job.context = &original;
    search.job = &job;
    search.searches = true;
    task->worker->workspace->in_use = job.keeps_setup;
    bool ok = task_request_run(&search, &task->servers->warm, batch, false, request, err);
    task->servers->searching = request->ready;
    task->worker->workspace->in_use &= request->ready;
    task->unbuilt = search.unbuilt;
    request->job = task->job;
    return ok;
}

bool task_end_search(struct python_job *task, struct error *err)
{
    struct servers *servers = task->servers;
    struct json_writer out = { 0 };
    task->worker->workspace->in_use = false;
    if (!servers->searching || !servers->warm.process)
        return true;
    servers->searching = false;
    json_open(&out, NULL, '{');
    json_put_text(&out, "op", "leave");
    json_close(&out, '}');
    struct request request = { .job = task->job,
                               .load_limit = { SERVER_START_MS, SERVER_START_MS } };
    return server_request(&servers->warm, &out, &request, err) &&
           workspace_clean(task->worker->workspace, err);
}

/* Tests share a fork only while they change no state, and looking costs about a third of a fork.
 * Where the next test seldom gets its turn, that is tried only now and then. */
static bool sharing_pays(struct python_job *task, const struct server *server, size_t count)
{
    struct servers *servers = task->servers;
    /* In a large process, learning what to look at takes as long as many forks. */
    if (server->base_mb > LARGE_PROCESS_MB && count < LEAST_BATCH_IF_LARGE && !task->job->trace &&
        !(server == &servers->warm && servers->sharing_tries))
        return false;
    return task->job->trace || servers->sharing_tries < LEAST_SHARING_TRIES ||
           3 * servers->forks_spared >= servers->sharing_tries ||
           ++servers->unshared % RETRY_SHARING == 0;
}

static uint32_t forks_ended(const struct python_job *task, const char *test)
{
    uint32_t count = map_get(&task->servers->forks_ended, test);
    return count == NOT_FOUND ? 0 : count;
}

/* Each fork pays anew for every page that its tests write. So the tests that may end theirs go
 * last, and the others have one fork between them. Tests that keep set-up need their order. */
static struct test_batch tidy_first(const struct python_job *task, struct test_batch batch)
{
    if (!task->job->mutant || task->heavy || !task->servers->forks_ended.count)
        return batch;
    struct test_batch sorted = { 0 };
    for (uint32_t ended = 0; sorted.ids.count < batch.ids.count; ended++)
        for (size_t i = 0; i < batch.ids.count; i++)
            if (forks_ended(task, batch.ids.items[i]) == ended)
                task_batch_add(task->arena, &sorted, batch.ids.items[i], batch.files.items[i],
                               batch.terms.items[i]);
    return sorted;
}

static void note_sharing(struct python_job *task, const struct request *request)
{
    struct servers *servers = task->servers;
    if (request->tests.count < 2 || !request->finished || task->job->controls.count)
        return;
    servers->sharing_tries++;
    servers->forks_spared += request->finished - 1;
    for (size_t i = 0; i < request->finished && i + 1 < request->tests.count; i++) {
        const char *test = request->tests.items[i];
        uint32_t before = forks_ended(task, test);
        uint32_t now = i + 1 < request->finished ? 0 : before + (before < MOST_FORKS_ENDED);
        if (now != before)
            map_put(task->worker->arena, &servers->forks_ended,
                    arena_strdup(task->worker->arena, test), now);
    }
}

bool task_run_forks(struct python_job *task, struct server *server, struct test_batch batch,
                    struct request *last, struct error *err)
{
    if (task->job->in_order)
        return task_request_run(task, server, batch, false, last, err);
    bool alone = task->job->isolation != ISOLATION_SHARED || task->python->always_alone;
    batch = alone ? batch : tidy_first(task, batch);
    size_t done = 0, size = batch.ids.count;
    do {
        size_t count = size < batch.ids.count - done ? size : batch.ids.count - done;
        if (count > 1 && (alone || !sharing_pays(task, server, count)))
            count = 1;
        if (!task_request_run(task, server, task_batch_slice(batch, done, count), false, last, err))
            return false;
        done += last->finished;
        note_sharing(task, last);
        /* Where tests keep ending their fork, do not send all the rest each time. */
        size = LEAST_BATCH + 4 * last->finished;
    } while (done < batch.ids.count && (last->finished || last->withdrawn) && server->process);
    return true;
}

/* Servers start on clean code, whatever the job. */
static bool start_on_clean(struct python_job *task, struct server *server, const char *mode,
                           struct request *request, struct error *err)
{
    struct worker *worker = task->worker;
    struct job clean = *task->job;
    clean.mutant = NULL;
    *request =
        (struct request){ .job = &clean, .load_limit = { SERVER_START_MS, SERVER_START_MS } };
    bool ok = workspace_apply(worker->workspace, worker->suite->matrix, NULL, err) &&
              server_start(server, worker, mode, (struct load){ .sets_up = true }, request, err) &&
              workspace_clean(worker->workspace, err) &&
              workspace_apply(worker->workspace, worker->suite->matrix, task->job->mutant, err);
    request->job = NULL;
    return ok;
}

bool task_need_cold(struct python_job *task, struct error *err)
{
    struct request request;
    double began_ms = clock_ms();
    if (task->servers->cold.process)
        return true;
    if (!start_on_clean(task, &task->servers->cold, "cold", &request, err))
        return false;
    ((struct python *)task->worker->suite->state)->preload_ms = clock_ms() - began_ms;
    return request.ready || FAIL(err, ERROR_UNTRUSTED, "Python ended before it loaded a test:\n%s",
                                 text_last_lines(task->arena, request.output, 15));
}

bool task_need_warm(struct python_job *task, struct error *err)
{
    struct servers *servers = task->servers;
    struct request request;
    if (servers->warm.process || servers->no_warm)
        return true;
    if (!start_on_clean(task, &servers->warm, "warm", &request, err))
        return false;
    servers->searching = false;
    servers->warm.loaded = (struct entered){ .known = true };
    servers->no_warm = !request.ready || !request.safe;
    if (servers->no_warm)
        server_stop(&servers->warm);
    return true;
}

bool task_request_early(struct python_job *task, const char *op, struct load load,
                        struct request *request, struct error *err)
{
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "op", op);
    task->servers->cold.loaded.known = false;
    task->servers->cold.loaded.functions.count = 0;
    server_put_load(&out, load, request);
    json_close(&out, '}');
    bool ok = server_request(&task->servers->cold, &out, request, err);
    task->unbuilt |= request->unbuilt;
    return ok;
}
