#include "policy/new_tests.h"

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

static bool list_base(struct new_tests *new_tests, const struct rerun *rerun,
                      const struct temp_root *scratch, struct error *err)
{
    struct arena *arena = new_tests->arena;
    struct project copy = *rerun->project;
    copy.top = path_real(arena, scratch->pristine);
    copy.start = copy.root =
        path_join(arena, copy.top, path_below(rerun->project->top, rerun->project->root));
    if (!put_back(arena, rerun->project, &copy, &new_tests->changes, err))
        return false;
    struct rerun base = *rerun;
    struct gate_result listed = { 0 };
    base.project = &copy;
    base.progress = NULL;
    if (!rerun_gate(arena, &base, &(struct gate_request){ .aim = GATE_LIST }, &listed, err) &&
        err->kind == ERROR_INTERRUPTED)
        return false;
    for (size_t i = 0; i < listed.tests.count; i++)
        map_put(arena, &new_tests->old, listed.tests.items[i], 0);
    new_tests->whole = listed.green;
    return true;
}

bool new_tests_open(struct arena *arena, const struct rerun *rerun, const char *ref,
                    struct new_tests *new_tests, struct error *err)
{
    struct temp_root scratch = { 0 };
    *new_tests = (struct new_tests){ .arena = arena };
    interrupt_watch();
    bool ok = changes_since(arena, rerun->project, ref, &new_tests->changes, err) &&
              temp_root_open(arena, rerun->project, &scratch, err) &&
              temp_root_copy_project(arena, &scratch, err) &&
              list_base(new_tests, rerun, &scratch, err);
    temp_root_close(&scratch);
    return ok;
}

bool new_tests_has(const struct new_tests *new_tests, const struct test *test)
{
    if (map_get(&new_tests->old, test->id) != NOT_FOUND)
        return false;
    const struct file_change *change =
        test->file ? changes_find(&new_tests->changes, test->file) : NULL;
    if (change && change->kind == CHANGE_RENAMED && text_starts_with(test->id, change->path) &&
        map_get(&new_tests->old, arena_printf(new_tests->arena, "%s%s", change->old_path,
                                              test->id + strlen(change->path))) != NOT_FOUND)
        return false;
    return new_tests->whole || !test->file ||
           change_touches(change, test->line ? test->line : 1,
                          test->line ? test->line : UINT32_MAX);
}
