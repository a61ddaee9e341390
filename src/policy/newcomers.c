#include "policy/newcomers.h"

#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"

/* Nothing is written through a link, which could lead out of the copy. */
static bool stays_inside(struct arena *arena, const char *top, const char *path)
{
    const char *folder = path_folder(arena, path);
    while (!file_exists(folder))
        folder = path_folder(arena, folder);
    const char *real = path_real(arena, folder), *real_top = path_real(arena, top);
    return real && real_top && path_below(real_top, real);
}

static bool put_back(struct arena *arena, const struct project *project, const struct project *copy,
                     const struct changes *changes, struct error *err)
{
    for (size_t i = 0; i < changes->files.count; i++) {
        const struct file_change *change = &changes->files.items[i];
        const char *path = path_normalize(arena, project_path(arena, copy, change->path));
        if (change->kind != CHANGE_EDITED && stays_inside(arena, copy->top, path))
            folder_remove(path);
    }
    for (size_t i = 0; i < changes->files.count; i++) {
        const struct file_change *change = &changes->files.items[i];
        const char *path = path_normalize(arena, project_path(arena, copy, change->old_path));
        struct bytes content;
        if (change->kind == CHANGE_ADDED || !stays_inside(arena, copy->top, path) ||
            file_is_folder(path) ||
            (file_exists(path) && !text_equal(path_real(arena, path), path)))
            continue;
        if (!changes_old_content(arena, project, changes, change, &content, err) ||
            !file_replace(path, content.data, content.size, err))
            return false;
    }
    return true;
}

static bool list_base(struct newcomers *newcomers, const struct rerun *rerun,
                      const struct scratch *scratch, struct error *err)
{
    struct arena *arena = newcomers->arena;
    struct project copy = *rerun->project;
    copy.top = path_real(arena, scratch->pristine);
    copy.start = copy.root =
        path_join(arena, copy.top, path_below(rerun->project->top, rerun->project->root));
    if (!put_back(arena, rerun->project, &copy, &newcomers->changes, err))
        return false;
    struct rerun base = *rerun;
    struct gate_result listed = { 0 };
    base.project = &copy;
    base.progress = NULL;
    if (!rerun_gate(arena, &base, &(struct selection){ .except = true, .list_only = true }, &listed,
                    err) &&
        err->kind == ERROR_INTERRUPTED)
        return false;
    for (size_t i = 0; i < listed.tests.count; i++)
        map_put(arena, &newcomers->old, listed.tests.items[i], 0);
    newcomers->whole = listed.green;
    return true;
}

bool newcomers_open(struct arena *arena, const struct rerun *rerun, const char *ref,
                    struct newcomers *newcomers, struct error *err)
{
    struct scratch scratch = { 0 };
    *newcomers = (struct newcomers){ .arena = arena };
    interrupt_watch();
    bool ok = changes_since(arena, rerun->project, ref, &newcomers->changes, err) &&
              scratch_open(arena, rerun->project, &scratch, err) &&
              scratch_copy_project(arena, &scratch, err) &&
              list_base(newcomers, rerun, &scratch, err);
    scratch_close(&scratch);
    return ok;
}

bool newcomers_has(const struct newcomers *newcomers, const struct test *test)
{
    if (map_get(&newcomers->old, test->id) != NOT_FOUND)
        return false;
    const struct file_change *change =
        test->file ? changes_find(&newcomers->changes, test->file) : NULL;
    if (change && change->kind == CHANGE_RENAMED && text_starts_with(test->id, change->path) &&
        map_get(&newcomers->old, arena_printf(newcomers->arena, "%s%s", change->old_path,
                                              test->id + strlen(change->path))) != NOT_FOUND)
        return false;
    return newcomers->whole || !test->file ||
           change_touches(change, test->line ? test->line : 1,
                          test->line ? test->line : UINT32_MAX);
}
