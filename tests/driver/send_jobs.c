/* Sends jobs straight to a runner, for tests/e2e/test_conformance.py. It works on the project in
 * the current folder, and answers each line of JSON on stdin with one on stdout.
 *
 * The first line is {"options": {NAME: VALUE}, "mutants": [{"file", "start", "end",
 * "text", "generated"}]}, and its answer {"runner", "switched", "rejected"}; mutants go by their
 * indexes. Each later line is a list of jobs that run at once, each on its own worker: {"worker",
 * "kind", "isolation", "mutant", "tests", "limit_ms", "startup_ms"}. The answer has, for each job,
 * {"results": {TEST: OUTCOME}, "unbuilt"}. */
#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "model/edits.h"
#include "runners/runner.h"

enum { WORKERS = 2 };

struct driver {
    const struct runner *runner;
    struct project project;
    struct settings settings;
    struct temp_root temp_root;
    struct suite suite;
    struct worker workers[WORKERS];
};

struct sent_job {
    const struct runner *runner;
    struct worker *worker;
    struct job job;
    json_t *answer;
    pthread_t thread;
    bool ok;
    struct error err;
};

static const char *text_at(struct arena *arena, const json_t *object, const char *key)
{
    return arena_strdup(arena, json_string_value(json_object_get(object, key)));
}

static uint32_t number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? (uint32_t)json_integer_value(value) : NOT_FOUND;
}

static json_t *read_line(void)
{
    return json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL);
}

static void write_line(json_t *answer)
{
    json_dumpf(answer, stdout, JSON_COMPACT);
    putchar('\n');
    fflush(stdout);
    json_decref(answer);
}

static bool add_mutant(struct matrix *matrix, const json_t *spec, struct error *err)
{
    struct arena *arena = matrix->arena;
    const char *text = text_at(arena, spec, "text");
    struct edit edit = { .file = matrix_add_file(matrix, text_at(arena, spec, "file")),
                         .start = number_at(spec, "start"),
                         .end = number_at(spec, "end"),
                         .text = { arena_strdup(arena, text), strlen(text) } };
    struct source_file *file = &matrix->files.items[edit.file];
    if (!file_read(arena, file->path, &file->content, err))
        return false;
    edit.line = edits_line_at(file->content, edit.start);
    struct mutant mutant = { .id = arena_printf(arena, "m%zu", matrix->mutants.count),
                             .origin = json_is_true(json_object_get(spec, "generated"))
                                           ? ORIGIN_GENERATED
                                           : ORIGIN_REPLACEMENT };
    LIST_PUSH(arena, &mutant.edits, edit);
    matrix_add_mutant(matrix, mutant);
    return true;
}

static bool read_setup(struct driver *driver, struct arena *arena, const json_t *setup,
                       struct error *err)
{
    struct matrix *matrix = matrix_new(arena);
    const json_t *mutants = json_object_get(setup, "mutants");
    bool ok = project_find(arena, ".", &driver->project, err);
    for (size_t m = 0; ok && m < json_array_size(mutants); m++)
        ok = add_mutant(matrix, json_array_get(mutants, m), err);
    runners_declare(arena, &driver->settings);
    json_t *options = json_object_get(setup, "options");
    for (void *at = json_object_iter(options); ok && at; at = json_object_iter_next(options, at)) {
        const char *name = json_object_iter_key(at);
        ok = setting_assign(arena, settings_find(&driver->settings, name),
                            text_at(arena, options, name), driver->project.root, err);
    }
    driver->suite = (struct suite){ .arena = arena,
                                    .project = &driver->project,
                                    .settings = &driver->settings,
                                    .temp_root = &driver->temp_root,
                                    .matrix = matrix,
                                    .switched = bitset_new(arena, matrix->mutants.count) };
    return ok && runner_choose(&driver->project, &driver->settings, &driver->runner, err);
}

static void write_prepared(const struct driver *driver, struct prepared prepared)
{
    json_t *switched = json_array(), *rejected = json_array();
    for (uint32_t m = 0; m < driver->suite.matrix->mutants.count; m++) {
        if (bitset_has(driver->suite.switched, m))
            json_array_append_new(switched, json_integer(m));
        if (prepared.rejections && prepared.rejections[m])
            json_array_append_new(rejected, json_integer(m));
    }
    write_line(json_pack("{ss so so}", "runner", driver->runner->name, "switched", switched,
                         "rejected", rejected));
}

static bool open_runner(struct driver *driver, struct error *err)
{
    const struct runner *runner = driver->runner;
    struct suite *suite = &driver->suite;
    struct prepared prepared = { 0 };
    bool ok = temp_root_open(suite->arena, suite->project, &driver->temp_root, err) &&
              runner->start(runner, suite, err) &&
              temp_root_copy_project(suite->arena, &driver->temp_root, err);
    for (size_t i = 0; ok && i < WORKERS; i++) {
        struct worker *worker = &driver->workers[i];
        *worker = (struct worker){
            .suite = suite, .index = i, .arena = arena_new(), .scratch = arena_new()
        };
        arena_adopt(suite->arena, worker->arena);
        arena_adopt(suite->arena, worker->scratch);
        ok = workspace_open(&driver->temp_root, arena_printf(suite->arena, "w%zu", i), i,
                            &worker->workspace, err);
    }
    ok = ok && (!runner->prepare || runner->prepare(suite, driver->workers, &prepared, err));
    bitset_add_all(suite->switched, prepared.switched);
    for (size_t i = 0; ok && runner->open && i < WORKERS; i++)
        ok = runner->open(&driver->workers[i], err);
    if (ok)
        write_prepared(driver, prepared);
    return ok;
}

static void close_runner(struct driver *driver)
{
    for (size_t i = 0; i < WORKERS && driver->workers[i].suite; i++) {
        if (driver->runner->close)
            driver->runner->close(&driver->workers[i]);
        workspace_close(driver->workers[i].workspace);
    }
    if (driver->runner && driver->runner->stop)
        driver->runner->stop(&driver->suite);
    temp_root_close(&driver->temp_root);
}

static void take(void *context, const struct event *event)
{
    struct sent_job *sent = context;
    struct matrix *matrix = sent->worker->suite->matrix;
    if (event->kind == EVENT_TEST && sent->job.kind == JOB_DISCOVER) {
        uint32_t test = matrix_add_test(matrix, event->test);
        matrix->tests.items[test].file = arena_strdup(matrix->arena, event->file);
    }
    if (event->kind == EVENT_UNBUILT)
        json_object_set_new(sent->answer, "unbuilt", json_true());
    if (event->kind != EVENT_RESULT)
        return;
    json_t *results = json_object_get(sent->answer, "results");
    const char *earlier = json_string_value(json_object_get(results, event->test));
    enum outcome outcome = OUTCOME_UNKNOWN;
    if (earlier)
        outcome_from_name(earlier, &outcome);
    json_object_set_new(results, event->test,
                        json_string(outcome_name(outcome_merge(outcome, event->outcome))));
}

/* The index of the value at `key` among `names`, which are in the order of their enum. */
static uint32_t choice_at(struct arena *arena, const json_t *spec, const char *key,
                          const char *names)
{
    struct strings choices = text_split(arena, names, '|');
    uint32_t index = 0;
    while (index + 1 < choices.count &&
           !text_equal(choices.items[index], text_at(arena, spec, key)))
        index++;
    return index;
}

static struct job read_job(const struct suite *suite, const json_t *spec)
{
    struct arena *arena = suite->arena;
    double limit_ms = number_at(spec, "limit_ms"), startup_ms = number_at(spec, "startup_ms");
    struct job job = { .kind = choice_at(arena, spec, "kind", "discover|suite|tests|build"),
                       .isolation = choice_at(arena, spec, "isolation", "shared|alone|cold|fresh"),
                       .mutant_index = number_at(spec, "mutant"),
                       .startup = { startup_ms, startup_ms },
                       .unlisted = { limit_ms, limit_ms },
                       .take = take };
    const json_t *tests = json_object_get(spec, "tests");
    struct limit *limits = ARENA_ARRAY(arena, struct limit, json_array_size(tests));
    for (size_t i = 0; i < json_array_size(tests); i++) {
        LIST_PUSH(arena, &job.tests,
                  map_get(&suite->matrix->test_ids, json_string_value(json_array_get(tests, i))));
        limits[i] = job.unlisted;
    }
    ids_sort(&job.tests);
    job.limits = job.limits_if_first = limits;
    if (job.mutant_index != NOT_FOUND) {
        job.mutant = &suite->matrix->mutants.items[job.mutant_index];
        job.loading = job.tests;
        job.switched =
            job.isolation != ISOLATION_FRESH && bitset_has(suite->switched, job.mutant_index);
    }
    return job;
}

static void *run_job(void *context)
{
    struct sent_job *sent = context;
    struct worker *worker = sent->worker;
    const struct job *job = &sent->job;
    sent->ok = workspace_apply(worker->workspace, worker->suite->matrix,
                               job->switched ? NULL : job->mutant, &sent->err) &&
               sent->runner->run(worker, job, &sent->err) &&
               workspace_clean(worker->workspace, &sent->err);
    arena_reset(worker->scratch);
    return NULL;
}

static bool run_jobs(struct driver *driver, const json_t *specs, struct error *err)
{
    size_t count = json_array_size(specs);
    struct sent_job *all = ARENA_ARRAY(driver->suite.arena, struct sent_job, count);
    json_t *answers = json_array();
    for (size_t i = 0; i < count; i++) {
        const json_t *spec = json_array_get(specs, i);
        all[i] = (struct sent_job){ .runner = driver->runner,
                                    .worker = &driver->workers[number_at(spec, "worker") % WORKERS],
                                    .job = read_job(&driver->suite, spec),
                                    .answer = json_pack("{s{} sb}", "results", "unbuilt", 0) };
        all[i].job.context = &all[i];
        json_array_append_new(answers, all[i].answer);
    }
    size_t started = 0;
    while (started < count && !pthread_create(&all[started].thread, NULL, run_job, &all[started]))
        started++;
    bool ok = started == count || FAIL(err, ERROR_SYSTEM, "cannot start a thread");
    for (size_t i = 0; i < started; i++) {
        pthread_join(all[i].thread, NULL);
        if (!all[i].ok)
            *err = all[i].err;
        ok &= all[i].ok;
    }
    if (ok)
        write_line(answers);
    else
        json_decref(answers);
    return ok;
}

int main(void)
{
    struct arena *arena = arena_new();
    struct driver driver = { 0 };
    struct error err = { 0 };
    json_t *line = read_line();
    bool ok = read_setup(&driver, arena, line, &err) && open_runner(&driver, &err);
    json_decref(line);
    while (ok && (line = read_line())) {
        ok = run_jobs(&driver, line, &err);
        json_decref(line);
    }
    if (!ok)
        fprintf(stderr, "error: %s\n", err.message);
    close_runner(&driver);
    arena_free(arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
