#include "run/cluster/cluster.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/shell.h"
#include "run/cluster/backend.h"
#include "run/cluster/merge.h"
#include "store/cache.h"

#define EXIT_MARK "killrate ended with status "

enum { ATTEMPTS = 3, MUTANTS_A_SHARD = 500, LEAST_SHARDS = 2, MOST_SHARDS = 32, LOG_LINES = 12 };

static const struct backend *const backends[] = { &backend_slurm, &backend_parallel };

static const struct option options[] = {
    { .name = "on",
      .kind = OPTION_CHOICE,
      .value = "local|slurm|parallel",
      .help = "measure as a Slurm job array, or over ssh with GNU parallel" },
    { .name = "shards",
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .help = "with --on, how many jobs (default: by the number of mutants)" },
    { 0 },
};

void cluster_declare(struct arena *arena, struct settings *settings)
{
    settings_declare(arena, settings, options);
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        settings_declare(arena, settings, backends[i]->options);
}

static const struct backend *chosen_backend(const struct settings *settings)
{
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        if (text_equal(backends[i]->name, settings_text(settings, "on")))
            return backends[i];
    return NULL;
}

bool cluster_is_wanted(const struct settings *settings)
{
    return chosen_backend(settings) != NULL;
}

static uint32_t shard_count(struct arena *arena, const struct settings *settings, size_t mutants)
{
    size_t count = (size_t)settings_integer(settings, "shards");
    if (!count) {
        const char *hosts = strings_join(arena, settings_list(settings, "hosts"), ",");
        double least = fmax(LEAST_SHARDS, (double)text_split(arena, hosts, ',').count);
        count = (size_t)fmax(least, fmin((double)mutants / MUTANTS_A_SHARD, MOST_SHARDS));
    }
    return (uint32_t)(count < mutants ? count : mutants);
}

char *batch_word(const struct batch *batch, const char *text)
{
    const char *top = batch->measurement->project->top;
    struct buffer word = { 0 };
    const char *plain = text;
    for (const char *at = text; (at = strstr(at, top));) {
        const char *before = arena_copy(batch->arena, plain, (size_t)(at - plain));
        bool starts = at == text || strchr("=: '\"", at[-1]);
        at += strlen(top);
        if (!starts || !strchr("/: '\"", *at))
            continue;
        buffer_printf(&word, "%s\"$top\"", *before ? shell_quote(batch->arena, before) : "");
        plain = at;
    }
    if (*plain || !word.size)
        buffer_add_text(&word, shell_quote(batch->arena, plain));
    return buffer_finish(&word, batch->arena);
}

static void add_arguments(const struct cluster_request *request, const struct batch *batch,
                          struct buffer *script)
{
    const struct settings *settings = request->measurement->settings;
    const struct project *project = request->measurement->project;
    struct settings ours = { 0 };
    cluster_declare(batch->arena, &ours);
    for (size_t i = 0; i < request->declared->all.count; i++) {
        const char *name = request->declared->all.items[i].option->name;
        struct strings values = settings_list(settings, name);
        if (settings_find(&ours, name) || text_in_list("since|fresh|max-time", '|', name))
            continue;
        /* Text in the config may be a path from the root, so there a shard must read it itself. */
        const struct setting *setting = settings_find(settings, name);
        if (values.count && !setting->on_command_line && setting->option->kind == OPTION_TEXT &&
            !text_equal(project->start, project->root))
            continue;
        for (size_t k = 0; k < values.count; k++)
            buffer_printf(script, " --%s=%s", name, batch_word(batch, values.items[k]));
    }
    if (request->base)
        buffer_printf(script, " --since=%s", request->base);
    if (request->limit_ms)
        buffer_printf(script, " --max-time=%.0fms",
                      fmax(1, request->began_ms + request->limit_ms - clock_ms()));
    else if (settings_given(settings,
                            "max-time")) /* in runs of the suite, which each shard times */
        buffer_printf(script, " --max-time=%s",
                      batch_word(batch, settings_text(settings, "max-time")));
    buffer_add_text(script, " --");
    for (size_t i = 0; i < settings->passed.count; i++)
        buffer_printf(script, " %s", batch_word(batch, settings->passed.items[i]));
}

static bool write_script(const struct cluster_request *request, const struct batch *batch,
                         const char *first_lines, struct error *err)
{
    struct buffer script = { 0 };
    buffer_printf(&script,
                  "#!/bin/sh\njobs=\n%s"
                  "store=$folder/shard-$shard.db log=$folder/shard-$shard.log\n"
                  "\"$killrate\" run -C %s --shard \"$shard/%u\" --store \"$store\" --no-fresh "
                  "${jobs:+--jobs \"$jobs\"}",
                  first_lines, batch_word(batch, batch->measurement->project->start),
                  batch->shards);
    add_arguments(request, batch, &script);
    buffer_add_text(&script, " >/dev/null 2>>\"$log\"\n"
                             "echo \"" EXIT_MARK "$?\" >>\"$log\"\n"
                             "# Reading a store takes in what a killed run left beside it.\n"
                             "[ ! -e \"$store-wal\" ] || "
                             "\"$killrate\" rank --store \"$store\" >/dev/null 2>&1\n"
                             "exit 0\n");
    bool ok = file_replace(path_join(batch->arena, batch->folder, BATCH_SCRIPT), script.bytes,
                           script.size, err);
    buffer_free(&script);
    return ok;
}

static const char *shard_file(const struct batch *batch, uint32_t shard, const char *extension)
{
    return arena_printf(batch->arena, "%s/shard-%u.%s", batch->folder, shard, extension);
}

static void remove_store(const struct batch *batch, uint32_t shard)
{
    static const char *const parts[] = { "db", "db-wal", "db-shm" };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        folder_remove(shard_file(batch, shard, parts[i]));
}

/* How many runs the shard's store has seen, and whether the last got to its end. */
static uint32_t count_runs(const struct batch *batch, uint32_t shard, bool *finished)
{
    struct arena *arena = arena_new();
    struct matrix *matrix;
    struct error none;
    bool loaded = store_load(arena, shard_file(batch, shard, "db"), &matrix, &none);
    uint32_t runs = loaded ? matrix->run.serial + 1 : 0;
    *finished = loaded && matrix->run.finished;
    arena_free(arena);
    return runs;
}

/* A shard's store stays from run to run, and starts with all that the main one remembers. */
static bool seed_shard(const struct batch *batch, uint32_t shard, struct error *err)
{
    const struct measurement *measurement = batch->measurement;
    const char *path = shard_file(batch, shard, "db");
    struct store *store;
    if (!store_open(path, &store, err)) { /* it may have come back in part */
        remove_store(batch, shard);
        if (!store_open(path, &store, err))
            return false;
    }
    bool ok = settings_flag(measurement->settings, "fresh") ||
              cache_adopt(store, measurement->store, err);
    store_close(store);
    return ok && file_write(shard_file(batch, shard, "log"), "", 0, err);
}

static const char *shard_log(const struct batch *batch, uint32_t shard)
{
    char *text;
    struct error none;
    return file_read_text(batch->arena, shard_file(batch, shard, "log"), &text, &none) ? text : "";
}

/* Leaves in `shards` those that were lost. Fails on one that killrate itself refused to measure. */
static bool run_round(const struct backend *backend, struct batch *batch, struct ids *shards,
                      struct error *err)
{
    uint32_t *runs = ARENA_ARRAY(batch->arena, uint32_t, shards->count);
    bool finished;
    for (size_t i = 0; i < shards->count; i++) {
        if (!seed_shard(batch, shards->items[i], err))
            return false;
        runs[i] = count_runs(batch, shards->items[i], &finished);
    }
    if (!backend->run(batch, *shards, err))
        return false;
    size_t lost = 0;
    for (size_t i = 0; i < shards->count; i++) {
        uint32_t shard = shards->items[i];
        const char *log = shard_log(batch, shard);
        if (count_runs(batch, shard, &finished) > runs[i] &&
            (finished || strstr(log, EXIT_MARK "0\n")))
            continue;
        if (strstr(log, EXIT_MARK "2\n"))
            return FAIL(err, ERROR_INPUT, "shard %u/%u failed:\n%s", shard, batch->shards,
                        text_last_lines(batch->arena, log, LOG_LINES));
        shards->items[lost++] = shard;
    }
    shards->count = lost;
    return true;
}

static bool run_shards(const struct cluster_request *request, const struct backend *backend,
                       struct batch *batch, struct error *err)
{
    struct progress *progress = batch->measurement->progress;
    struct buffer lines = { 0 };
    bool ok = backend->prepare(batch, &lines, err);
    const char *first_lines = buffer_finish(&lines, batch->arena);
    struct ids shards = { 0 };
    for (uint32_t shard = 1; ok && shard <= batch->shards; shard++) {
        LIST_PUSH(batch->arena, &shards, shard);
        if (settings_flag(batch->measurement->settings, "fresh"))
            remove_store(batch, shard);
    }
    for (int attempt = 0; ok && shards.count && attempt < ATTEMPTS; attempt++) {
        for (size_t i = 0; attempt && i < shards.count; i++)
            progress_warn(progress, "shard %u/%u was lost, and is submitted again", shards.items[i],
                          batch->shards);
        ok = write_script(request, batch, first_lines, err) &&
             run_round(backend, batch, &shards, err);
    }
    if (!ok || !shards.count)
        return ok;
    const char *words =
        arena_printf(batch->arena, "%s\n%s", batch->said, shard_log(batch, shards.items[0]));
    error_set(err, ERROR_SYSTEM, "shard %u/%u was lost %d times:\n%s", shards.items[0],
              batch->shards, ATTEMPTS, text_last_lines(batch->arena, words, LOG_LINES));
    return FAIL_HINT(err, "what was measured is kept in '%s'; the same command goes on",
                     batch->folder);
}

/* The shards' own output is not shown, and an audit's disagreement must be. */
static void relay_warnings(const struct batch *batch, uint32_t shard)
{
    static const char mark[] = "warning: ";
    struct strings lines = text_split(batch->arena, shard_log(batch, shard), '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (text_starts_with(lines.items[i], mark))
            progress_warn(batch->measurement->progress, "shard %u: %s", shard,
                          lines.items[i] + strlen(mark));
}

bool cluster_measure(const struct cluster_request *request, struct matrix **matrix,
                     struct error *err)
{
    /* The tag keeps the folder out of copies, hashes and backups. */
    static const char tag[] = "Signature: 8a477f597d28d172789f06886806bc55\n";
    const struct measurement *measurement = request->measurement;
    const struct backend *backend = chosen_backend(measurement->settings);
    struct arena *arena = (*matrix)->arena;
    struct run_facts own = (*matrix)->run;
    struct batch batch = { .arena = arena,
                           .measurement = measurement,
                           .folder = arena_printf(arena, "%s.shards", measurement->store),
                           .shards =
                               shard_count(arena, measurement->settings, (*matrix)->mutants.count),
                           .said = "" };
    progress_note(measurement->progress, "%u shard%s on %s; their logs are in %s", batch.shards,
                  text_plural(batch.shards), backend->name, batch.folder);
    interrupt_watch();
    if (!file_replace(path_join(arena, batch.folder, "CACHEDIR.TAG"), tag, strlen(tag), err) ||
        !file_replace(path_join(arena, batch.folder, ".gitignore"), "*\n", 2, err) ||
        !run_shards(request, backend, &batch, err))
        return false;
    struct strings paths = { 0 };
    for (uint32_t shard = 1; shard <= batch.shards; shard++) {
        LIST_PUSH(arena, &paths, shard_file(&batch, shard, "db"));
        relay_warnings(&batch, shard);
    }
    if (!merge_load(arena, paths, measurement->progress, matrix, err))
        return false;
    struct run_facts *run = &(*matrix)->run;
    run->since = own.since;
    run->serial = own.serial;
    run->started = own.started;
    run->budget_ms = own.budget_ms;
    run->wall_ms = clock_ms() - request->began_ms;
    return merge_save(request->store, measurement->store, *matrix, paths, err);
}
