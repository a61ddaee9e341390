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

static void skip_files(struct new_tests *new_tests, struct strings files)
{
    for (size_t i = 0; i < files.count; i++)
        map_put(new_tests->arena, &new_tests->skipped, files.items[i], 0);
}

static bool list_base(struct new_tests *new_tests, struct strings skipped,
                      const struct temp_root *scratch, struct error *err)
{
    struct arena *arena = new_tests->arena;
    const struct rerun *rerun = new_tests->rerun;
    struct project copy = *rerun->project;
    copy.top = path_real(arena, scratch->pristine);
    copy.start = copy.root =
        path_join(arena, copy.top, path_below(rerun->project->top, rerun->project->root));
    if (!put_back(arena, rerun->project, &copy, new_tests->changes, err))
        return false;
    struct rerun base = *rerun;
    struct gate_request request = { .aim = GATE_LIST, .idle_files = skipped };
    struct gate_result listed = { 0 };
    base.project = &copy;
    base.progress = NULL;
    if (!rerun_gate(arena, &base, &request, &listed, err) && err->kind == ERROR_INTERRUPTED)
        return false;
    for (size_t i = 0; i < listed.tests.count; i++)
        map_put(arena, &new_tests->old, listed.tests.items[i], 0);
    skip_files(new_tests, skipped);
    new_tests->whole = listed.green;
    return new_tests->is_listed = true;
}

bool new_tests_list(struct new_tests *new_tests, struct strings skipped, struct error *err)
{
    struct temp_root scratch = { 0 };
    interrupt_watch();
    bool ok = temp_root_open(new_tests->arena, new_tests->rerun->project, &scratch, err) &&
              temp_root_copy_project(new_tests->arena, &scratch, err) &&
              list_base(new_tests, skipped, &scratch, err);
    temp_root_close(&scratch);
    return ok;
}

struct strings new_tests_unchanged_files(const struct new_tests *new_tests,
                                         const struct matrix *matrix)
{
    struct strings files = { 0 };
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (!changes_find(new_tests->changes, matrix->tests.items[t].file))
            strings_add(new_tests->arena, &files, matrix->tests.items[t].file, NULL);
    strings_sort(&files);
    return files;
}

bool new_tests_recall(struct new_tests *new_tests, const struct matrix *stored,
                      const struct matrix *tests, struct error *err)
{
    struct arena *arena = new_tests->arena;
    for (size_t t = 0; t < tests->tests.count; t++) {
        const char *path = tests->tests.items[t].file;
        const struct file_change *change = changes_find(new_tests->changes, path);
        struct bytes old;
        if (!change || (t && text_equal(path, tests->tests.items[t - 1].file)))
            continue;
        if (!changes_old_content(arena, new_tests->rerun->project, new_tests->changes, change, &old,
                                 err))
            return false;
        uint32_t f = map_get(&stored->file_paths, change->old_path);
        if (f == NOT_FOUND ? change->kind != CHANGE_ADDED
                           : stored->files.items[f].hash != file_hash_of(old))
            return true;
    }
    for (size_t t = 0; t < stored->tests.count; t++)
        map_put(arena, &new_tests->old, stored->tests.items[t].id, 0);
    skip_files(new_tests, new_tests_unchanged_files(new_tests, tests));
    return new_tests->whole = new_tests->is_listed = true;
}

bool new_tests_has(const struct new_tests *new_tests, const struct test *test)
{
    if (map_get(&new_tests->old, test->id) != NOT_FOUND ||
        (test->file && map_get(&new_tests->skipped, test->file) != NOT_FOUND))
        return false;
    const struct file_change *change =
        test->file ? changes_find(new_tests->changes, test->file) : NULL;
    if (change && change->kind == CHANGE_RENAMED && text_starts_with(test->id, change->path) &&
        map_get(&new_tests->old, arena_printf(new_tests->arena, "%s%s", change->old_path,
                                              test->id + strlen(change->path))) != NOT_FOUND)
        return false;
    return new_tests->whole || !test->file ||
           change_touches(change, test->line ? test->line : 1,
                          test->line ? test->line : UINT32_MAX);
}
