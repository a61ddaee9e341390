#include "runners/relay/warm.h"

#include <unistd.h>

#include "base/file.h"
#include "model/edits.h"
#include "runners/relay/warm_file.h"

void warm_declare(struct abilities *can)
{
    can->trace_sites = can->trace_suite = can->shortcuts = can->keeps_files = true;
    can->meter_cpu = can->check_build = true;
}

struct warm *warm_open(const struct relay *relay, const struct visit_index *index,
                       struct worker *worker, struct workspace *copy)
{
    struct warm *warm = ARENA_NEW(worker->arena, struct warm);
    size_t count = relay->parts.count * MOST_CONFIGURATIONS;
    *warm =
        (struct warm){ .relay = relay,
                       .index = index,
                       .worker = worker,
                       .copy = copy,
                       .processes = ARENA_ARRAY(worker->arena, struct warm_process, count),
                       .process_count = count,
                       .opens.fd = -1,
                       .typed = bitset_new(worker->arena, worker->suite->matrix->mutants.count) };
    for (size_t i = 0; i < count; i++)
        warm->processes[i] = (struct warm_process){ .part = i / MOST_CONFIGURATIONS,
                                                    .configuration = i % MOST_CONFIGURATIONS,
                                                    .pass_file = -1 };
    return warm;
}

bool warm_holds(const struct warm *warm)
{
    bool holds = false;
    for (size_t i = 0; i < warm->process_count; i++)
        holds |= warm->processes[i].link.process && warm->processes[i].holds;
    return holds;
}

void warm_reset(struct warm *warm)
{
    for (size_t i = 0; warm && i < warm->process_count; i++) {
        struct warm_process *process = &warm->processes[i];
        pass_stop(process);
        if (process->pass_file >= 0)
            close(process->pass_file);
        process->pass_file = -1;
    }
    if (warm)
        watch_close(&warm->opens);
}

static bool run_on_disk(struct warm *warm, const struct job *job, struct error *err)
{
    struct worker *worker = warm->worker;
    for (size_t i = 0; i < warm->process_count; i++)
        if (warm->processes[i].holds)
            pass_stop(&warm->processes[i]);
    return workspace_apply(worker->workspace, worker->suite->matrix, job->mutant, err) &&
           relay_run(warm->relay, worker, job, err);
}

static bool run_some_on_disk(struct warm *warm, struct arena *arena, const struct job *job,
                             struct ids places, struct error *err)
{
    struct job some = *job;
    struct limit *limits = ARENA_ARRAY(arena, struct limit, places.count),
                 *if_first = ARENA_ARRAY(arena, struct limit, places.count);
    ids_sort(&places);
    some.switched = false;
    some.tests = (struct ids){ 0 };
    some.limits = limits;
    some.limits_if_first = if_first;
    for (size_t i = 0; i < places.count; i++) {
        LIST_PUSH(arena, &some.tests, job->tests.items[places.items[i]]);
        limits[i] = job->limits[places.items[i]];
        if_first[i] = job->limits_if_first[places.items[i]];
    }
    return !places.count || run_on_disk(warm, &some, err);
}

static struct warm_process *first_process(const struct warm *warm, const char *file)
{
    return &warm->processes[relay_part_of(warm->relay, file) * MOST_CONFIGURATIONS];
}

/* The switched build is not held to its types, so the project's own checker sees each mutant. */
static bool check_types(struct warm *warm, struct arena *arena, const struct job *job,
                        bool *accepted, struct error *err)
{
    const struct matrix *matrix = warm->worker->suite->matrix;
    uint32_t f = job->mutant->edits.items->file;
    const char *file = matrix->files.items[f].path;
    struct pass pass = { .job = job,
                         .process = first_process(warm, file),
                         .file = file,
                         .check = path_join(arena, warm->copy->folder, "mutated") };
    *accepted = true;
    if (bitset_has(warm->typed, job->mutant_index) || !path_matches(TYPED_FILES, path_name(file)))
        return true;
    if (!pass_start(warm, arena, job, pass.process, err))
        return false;
    if (!pass.process->typed)
        return true;
    struct bytes text = edits_apply(arena, matrix, job->mutant->edits, f);
    if (!workspace_apply(warm->worker->workspace, matrix, NULL, err) ||
        !file_write(pass.check, text.data, text.size, err) || !pass_run(warm, arena, &pass, err))
        return false;
    *accepted = !pass.session.tracker.unbuilt;
    if (*accepted)
        bitset_add(warm->typed, job->mutant_index);
    else
        job_report(job,
                   (struct event){ .kind = EVENT_UNBUILT, .detail = pass.session.tracker.unbuilt });
    return true;
}

static bool run_files(struct warm *warm, struct arena *arena, const struct job *job,
                      struct error *err)
{
    const struct test *tests = warm->worker->suite->matrix->tests.items;
    struct ids all = ids_up_to(arena, job->tests.count), on_disk = { 0 };
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < all.count; first = end) {
        const char *file = tests[job->tests.items[first]].file;
        while (end < all.count && text_equal(tests[job->tests.items[end]].file, file))
            end++;
        struct file_job work = { .warm = warm,
                                 .arena = arena_new(),
                                 .job = job,
                                 .process = first_process(warm, file),
                                 .file = file };
        ok = warm_file_run(&work, (struct ids){ all.items + first, end - first, 0 }, err);
        for (size_t i = 0; i < work.on_disk.count; i++)
            LIST_PUSH(arena, &on_disk, work.on_disk.items[i]);
        arena_free(work.arena);
    }
    return ok && run_some_on_disk(warm, arena, job, on_disk, err);
}

bool warm_run(struct warm *warm, const struct job *job, struct error *err)
{
    bool plain = job->kind == JOB_DISCOVER || job->isolation == ISOLATION_FRESH ||
                 (job->kind == JOB_SUITE && !job->trace);
    if (job->mutant ? !job->switched : plain)
        return run_on_disk(warm, job, err);
    struct arena *arena = arena_new();
    bool accepted = true;
    bool ok = (!job->mutant || check_types(warm, arena, job, &accepted, err)) &&
              (!accepted || run_files(warm, arena, job, err));
    arena_free(arena);
    return ok;
}
