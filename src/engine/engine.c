#include "engine/engine.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"

const struct option engine_options[] = {
    { .name = "engine",
      .kind = OPTION_CHOICE,
      .value = "fast|reference",
      .fallback = "fast",
      .help = "reference runs every test on every mutant in a fresh process" },
    { .name = "jobs",
      .letter = 'j',
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .help = "workers (default: one for each core)" },
    { .name = "repeats",
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .fallback = "5",
      .help = "runs of each test on clean code" },
    { .name = "timeout",
      .kind = OPTION_NUMBER,
      .least = 0.001,
      .value = "SECONDS",
      .help = "limit for each test (default: from its clean time)" },
    { .name = "memory",
      .kind = OPTION_INTEGER,
      .value = "MB",
      .fallback = "2048",
      .help = "memory cap for each test process; 0 for none" },
    { .name = "reset-command",
      .kind = OPTION_TEXT,
      .value = "COMMAND",
      .help = "puts back a database or other state that a mutant has spoilt" },
    { .name = "audit",
      .kind = OPTION_INTEGER,
      .value = "N",
      .help = "cells to repeat the reference way (default: a tenth of the run's time)" },
    { 0 },
};

static size_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

/* Edits are byte ranges, so they only land on the very bytes that they were made from. */
static bool check_copy(const struct engine *engine, struct error *err)
{
    const struct project *project = engine->suite.project;
    struct arena *arena = arena_new();
    const char *root =
        path_join(arena, engine->temp_root.pristine, path_below(project->top, project->root));
    bool ok = true;
    for (size_t f = 0; ok && f < engine->matrix->files.count; f++) {
        const struct source_file *file = &engine->matrix->files.items[f];
        struct bytes copy;
        if (!file->content.data)
            continue;
        ok = file_read(arena, path_join(arena, root, file->path), &copy, err) &&
             copy.size == file->content.size &&
             memcmp(copy.data, file->content.data, copy.size) == 0;
        if (!ok) {
            error_set(err, ERROR_UNTRUSTED, "'%s' changed while it was being copied", file->path);
            error_hint(err, "run killrate again");
        }
    }
    arena_free(arena);
    return ok;
}

static bool add_worker(struct engine *engine, struct error *err)
{
    size_t index = engine->worker_count++;
    struct worker *worker = &engine->workers[index];
    *worker = (struct worker){ &engine->suite, index, arena_new(), arena_new(), NULL, NULL };
    arena_adopt(engine->arena, worker->arena);
    arena_adopt(engine->arena, worker->scratch);
    return workspace_open(&engine->temp_root, arena_printf(engine->arena, "w%zu", index), index,
                          &worker->workspace, err);
}

bool engine_open(struct engine *engine, const struct runner *runner, struct matrix *matrix,
                 const struct project *project, const struct settings *settings, size_t jobs,
                 struct progress *progress, struct error *err)
{
    struct arena *arena = matrix->arena;
    *engine = (struct engine){
        .arena = arena,
        .runner = runner,
        .suite = { .arena = arena,
                   .project = project,
                   .settings = settings,
                   .progress = progress,
                   .temp_root = &engine->temp_root,
                   .matrix = matrix,
                   .reference = text_equal(settings_text(settings, "engine"), "reference"),
                   .memory_mb = (size_t)settings_integer(settings, "memory"),
                   .switched = bitset_new(arena, matrix->mutants.count) },
        .matrix = matrix,
        .progress = progress,
        .jobs = jobs ? jobs : core_count(),
        .seed = (uint32_t)settings_integer(settings, "seed"),
        .repeats = (uint32_t)settings_integer(settings, "repeats"),
        .timeout_ms = settings_number(settings, "timeout") * 1e3,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .contended = PTHREAD_MUTEX_INITIALIZER,
    };
    engine->workers = ARENA_ARRAY(arena, struct worker, engine->jobs);
    interrupt_watch();
    double began_ms = clock_ms();
    bool ok = (runner->caches_by_path ? temp_root_open_as_before
                                      : temp_root_open)(arena, project, &engine->temp_root, err) &&
              runner->start(runner, &engine->suite, err) &&
              temp_root_copy_project(arena, &engine->temp_root, err) && check_copy(engine, err);
    engine->prepare_ms = clock_ms() - began_ms;
    return ok;
}

bool engine_prepare(struct engine *engine, struct error *err)
{
    const struct runner *runner = engine->runner;
    struct matrix *matrix = engine->matrix;
    struct prepared prepared = { 0 };
    double began_ms = clock_ms();
    bool ok =
        add_worker(engine, err) &&
        (!runner->prepare || runner->prepare(&engine->suite, engine->workers, &prepared, err));
    engine->prepare_ms += clock_ms() - began_ms;
    engine->build_ms = prepared.build_ms;
    bitset_add_all(engine->suite.switched, prepared.switched);
    for (size_t m = 0; prepared.rejections && m < matrix->mutants.count; m++)
        if (prepared.rejections[m])
            mutant_reject(&matrix->mutants.items[m], prepared.rejections[m]);
    while (ok && engine->worker_count < engine->jobs)
        ok = add_worker(engine, err);
    for (size_t i = 0; ok && runner->open && i < engine->worker_count; i++)
        ok = runner->open(&engine->workers[i], err);
    return ok;
}

void engine_close(struct engine *engine)
{
    if (!engine->runner)
        return;
    for (size_t i = 0; i < engine->worker_count; i++) {
        if (engine->runner->close)
            engine->runner->close(&engine->workers[i]);
        workspace_close(engine->workers[i].workspace);
    }
    if (engine->runner->stop)
        engine->runner->stop(&engine->suite);
    temp_root_close(&engine->temp_root);
    engine->runner = NULL;
}

struct work_queue {
    struct engine *engine;
    engine_work *work;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
    struct error *err;
};

struct worker_thread {
    struct work_queue *queue;
    struct worker *worker;
    pthread_t thread;
};

static void *drain_queue(void *argument)
{
    struct worker_thread *thread = argument;
    struct work_queue *queue = thread->queue;
    struct error err = { 0 };
    for (size_t number; !queue->failed && (number = queue->next++) < queue->count;) {
        bool ok = interrupt_check(&err) &&
                  queue->work(queue->engine, thread->worker, number, queue->context, &err);
        arena_reset(thread->worker->scratch);
        if (!ok && !atomic_exchange(&queue->failed, true))
            *queue->err = err;
    }
    return NULL;
}

bool engine_each(struct engine *engine, size_t count, engine_work *work, void *context,
                 struct error *err)
{
    struct work_queue queue = { engine, work, context, count, 0, false, err };
    struct worker_thread *threads = ARENA_ARRAY(engine->arena, struct worker_thread, engine->jobs);
    for (size_t i = 0; i < engine->jobs; i++)
        threads[i] = (struct worker_thread){ .queue = &queue, .worker = &engine->workers[i] };
    size_t started = 1;
    while (started < engine->jobs && started < count &&
           pthread_create(&threads[started].thread, NULL, drain_queue, &threads[started]) == 0)
        started++;
    drain_queue(threads);
    for (size_t i = 1; i < started; i++)
        pthread_join(threads[i].thread, NULL);
    return !queue.failed;
}
