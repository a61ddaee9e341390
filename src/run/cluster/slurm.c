/* Shards as the tasks of a Slurm job array. The nodes see the project and this program where they
 * are, and Slurm gives them our environment. */
#include <math.h>
#include <poll.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/shell.h"
#include "run/cluster/backend.h"

#define FIRST_POLL_MS 200.0
#define LAST_POLL_MS 15e3

enum { TOLERATED_FAILURES = 10, CANCEL_TIMEOUT_MS = 30000 };

static const struct option options[] = {
    { .name = "sbatch",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "OPTION",
      .help = "with --on slurm, one more option for sbatch, such as --partition=long" },
    { 0 },
};

/* Jobs go by a name of the store's own: an id could get lost with the killrate that had it. */
static const char *job_name(const struct batch *batch)
{
    return arena_printf(batch->arena, "killrate-%016llx",
                        (unsigned long long)hash_text(batch->folder, 0));
}

static bool cancel(const struct batch *batch, struct error *err)
{
    struct launch launch = { .timeout_ms = CANCEL_TIMEOUT_MS };
    struct process_result result;
    strings_add(batch->arena, &launch.argv, "scancel", "--name", job_name(batch), NULL);
    return process_check(batch->arena, &launch, "scancel", &result, err);
}

static bool count_tasks(const char *name, size_t *count, struct error *err)
{
    struct arena *arena = arena_new();
    struct launch launch = { .keep_stdout = true };
    struct process_result result;
    strings_add(arena, &launch.argv, "squeue", "--noheader", "--array", "--all", "--format=%i",
                "--name", name, NULL);
    strings_add(arena, &launch.env, "SQUEUE_STATES", "SQUEUE_PARTITION", "SQUEUE_ACCOUNT",
                "SQUEUE_QOS", "SQUEUE_USERS", NULL);
    bool ok = process_check(arena, &launch, "squeue", &result, err);
    if (ok)
        *count = text_split(arena, result.out.data, '\n').count - 1;
    arena_free(arena);
    return ok;
}

/* 'sbatch --wait' notices the end far later. */
static bool wait_for_tasks(const struct batch *batch, size_t total, struct error *err)
{
    const char *name = job_name(batch);
    size_t left = total;
    double pause_ms = FIRST_POLL_MS;
    for (int failures = 0;;) {
        size_t count = left;
        failures = count_tasks(name, &count, err) ? 0 : failures + 1;
        if (failures > TOLERATED_FAILURES || !interrupt_check(err))
            return false;
        for (; left > count; left--)
            progress_step(batch->measurement->progress);
        if (!count && !failures)
            return true;
        poll(&(struct pollfd){ .fd = interrupt_fd(), .events = POLLIN }, 1, (int)pause_ms);
        pause_ms = fmin(pause_ms * 1.1, LAST_POLL_MS);
    }
}

static bool prepare(struct batch *batch, struct buffer *script, struct error *err)
{
    struct arena *arena = batch->arena;
    if (!path_find_program(arena, "sbatch")) {
        error_set(err, ERROR_INPUT, "cannot find the program 'sbatch'");
        return FAIL_HINT(err, "give --on slurm on a login node of the cluster");
    }
    const char *self = path_real(arena, "/proc/self/exe");
    buffer_printf(script,
                  "shard=$SLURM_ARRAY_TASK_ID jobs=${SLURM_CPUS_PER_TASK:-1}\n"
                  "folder=%s top=%s killrate=%s\n"
                  "[ \"$ENVIRONMENT\" != BATCH ] || unset ENVIRONMENT\n",
                  shell_quote(arena, batch->folder),
                  shell_quote(arena, batch->measurement->project->top),
                  shell_quote(arena, self ? self : "killrate"));
    /* A killrate that was killed left its jobs running, and they hold the shards' stores. */
    return cancel(batch, err) && wait_for_tasks(batch, 0, err);
}

static bool submit(struct batch *batch, struct ids shards, struct error *err)
{
    struct arena *arena = batch->arena;
    const struct settings *settings = batch->measurement->settings;
    struct strings tasks = { 0 };
    for (size_t i = 0; i < shards.count; i++)
        LIST_PUSH(arena, &tasks, arena_printf(arena, "%u", shards.items[i]));
    struct launch launch = { .folder = batch->folder, .keep_stdout = true };
    strings_add(arena, &launch.argv, "sbatch", "--nodes=1", "--ntasks=1", NULL);
    if (settings_given(settings, "jobs"))
        strings_add(arena, &launch.argv, "--cpus-per-task", settings_text(settings, "jobs"), NULL);
    strings_extend(arena, &launch.argv, settings_list(settings, "sbatch"));
    strings_add(arena, &launch.argv, "--parsable", "--output=shard-%a.log", "--open-mode=append",
                "--job-name", job_name(batch), "--array", strings_join(arena, tasks, ","),
                BATCH_SCRIPT, NULL);
    struct process_result result;
    if (!process_check(arena, &launch, "sbatch", &result, err))
        return err->kind == ERROR_INTERRUPTED
                   ? false
                   : FAIL_HINT(err, "give sbatch what your cluster asks for with --sbatch=OPTION");
    progress_note(batch->measurement->progress, "submitted as Slurm job %s",
                  text_trim(arena_strdup(arena, result.out.data)));
    return true;
}

static bool run(struct batch *batch, struct ids shards, struct error *err)
{
    struct progress *progress = batch->measurement->progress;
    progress_begin(progress, "shards", shards.count);
    bool ok = submit(batch, shards, err) && wait_for_tasks(batch, shards.count, err);
    progress_end(progress);
    if (ok)
        return true;
    interrupt_take();
    struct error refusal;
    if (!cancel(batch, &refusal))
        progress_warn(progress, "jobs may still be running; end them with 'scancel --name %s'",
                      job_name(batch));
    return false;
}

const struct backend backend_slurm = { "slurm", options, prepare, run };
