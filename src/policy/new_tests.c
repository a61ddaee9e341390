#include "policy/new_tests.h"

#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "reuse/changed_definitions.h"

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

static void take_base(struct new_tests *new_tests, struct strings ids, struct strings skipped,
                      bool whole)
{
    for (size_t i = 0; i < ids.count; i++)
        map_put(new_tests->arena, &new_tests->old, ids.items[i], 0);
    for (size_t i = 0; i < skipped.count; i++)
        map_put(new_tests->arena, &new_tests->skipped, skipped.items[i], 0);
    new_tests->old_ids = ids;
    new_tests->whole = whole;
    new_tests->is_listed = true;
}

static bool list_in_copy(struct new_tests *new_tests, const struct gate_request *request,
                         const struct temp_root *scratch, struct error *err)
{
    struct arena *arena = new_tests->arena;
    const struct rerun *rerun = new_tests->rerun;
    struct project copy = *rerun->project;
    copy.copy_of = rerun->project;
    copy.top = path_real(arena, scratch->pristine);
    copy.start = copy.root =
        path_join(arena, copy.top, path_below(rerun->project->top, rerun->project->root));
    if (!put_back(arena, rerun->project, &copy, new_tests->changes, err))
        return false;
    struct rerun base = *rerun;
    struct gate_result listed = { 0 };
    base.project = &copy;
    base.progress = NULL;
    if (!rerun_gate(arena, &base, request, &listed, err) && err->kind == ERROR_INTERRUPTED)
        return false;
    take_base(new_tests, listed.tests, listed.unloaded, listed.green);
    return true;
}

static bool list_base(struct new_tests *new_tests, const struct gate_request *request,
                      struct error *err)
{
    struct temp_root scratch = { 0 };
    interrupt_watch();
    bool ok = temp_root_open(new_tests->arena, new_tests->rerun->project, &scratch, err) &&
              temp_root_copy_project(new_tests->arena, &scratch, err) &&
              list_in_copy(new_tests, request, &scratch, err);
    temp_root_close(&scratch);
    return ok;
}

bool new_tests_list(struct new_tests *new_tests, struct strings skipped, struct error *err)
{
    return list_base(new_tests, &(struct gate_request){ .aim = GATE_LIST, .idle_files = skipped },
                     err);
}

bool new_tests_list_beside(struct new_tests *new_tests, const struct matrix *stored,
                           const struct matrix *tests, struct strings skipped, struct error *err)
{
    struct arena *arena = new_tests->arena;
    struct gate_request request = { .aim = GATE_LIST };
    struct map unknown = { 0 }, idle = { 0 };
    for (size_t t = 0; t < tests->tests.count; t++) {
        const struct test *test = &tests->tests.items[t];
        if (test->file && map_get(&stored->test_ids, test->id) == NOT_FOUND)
            map_put(arena, &unknown, test->file, 0);
    }
    for (size_t i = 0; i < skipped.count; i++)
        if (map_get(&unknown, skipped.items[i]) == NOT_FOUND) {
            LIST_PUSH(arena, &request.idle_files, skipped.items[i]);
            map_put(arena, &idle, skipped.items[i], 0);
        }
    for (size_t t = 0; t < tests->tests.count; t++) {
        const struct test *test = &tests->tests.items[t];
        if (!test->file || map_get(&idle, test->file) == NOT_FOUND)
            LIST_PUSH(arena, &request.sought, test->id);
    }
    return list_base(new_tests, &request, err);
}

struct strings new_tests_unchanged_files(const struct new_tests *new_tests,
                                         const struct matrix *matrix)
{
    const struct rerun *rerun = new_tests->rerun;
    struct code_files *code =
        code_files_open(matrix, rerun->project->root, rerun->runner->languages);
    const struct changed_definitions *changed = changed_definitions_find(code, new_tests->changes);
    struct strings files = { 0 };
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (!changed_definitions_concern(changed, matrix->tests.items[t].file))
            strings_add(new_tests->arena, &files, matrix->tests.items[t].file, NULL);
    code_files_close(code);
    strings_sort(&files);
    return files;
}

/* Adds those of `now`'s files that the stored matrix has in another version than the base. */
static bool find_outdated(const struct new_tests *new_tests, const struct matrix *stored,
                          const struct matrix *now, struct map *outdated, struct error *err)
{
    struct arena *arena = new_tests->arena;
    for (size_t f = 0; f < now->files.count; f++) {
        const struct source_file *file = &now->files.items[f];
        const struct file_change *change = changes_find(new_tests->changes, file->path);
        uint32_t was = map_get(&stored->file_paths, change ? change->old_path : file->path);
        struct bytes old;
        if (change && !changes_old_content(arena, new_tests->rerun->project, new_tests->changes,
                                           change, &old, err))
            return false;
        if (was == NOT_FOUND
                ? !change || change->kind != CHANGE_ADDED
                : stored->files.items[was].hash != (change ? file_hash_of(old) : file->hash))
            map_put(arena, outdated, file->path, 0);
    }
    return true;
}

bool new_tests_recall(struct new_tests *new_tests, const struct matrix *stored,
                      const struct matrix *tests, struct error *err)
{
    struct arena *arena = new_tests->arena;
    struct map outdated = { 0 }, unchanged = { 0 };
    struct strings files = new_tests_unchanged_files(new_tests, tests), older = { 0 };
    if (!find_outdated(new_tests, stored, tests, &outdated, err))
        return false;
    for (size_t i = 0; i < files.count; i++)
        map_put(arena, &unchanged, files.items[i], 0);
    for (size_t t = 0; outdated.count && t < tests->tests.count; t++) {
        const struct test *test = &tests->tests.items[t];
        bool is_outdated = test->file && map_get(&outdated, test->file) != NOT_FOUND;
        if (is_outdated && map_get(&unchanged, test->file) != NOT_FOUND)
            LIST_PUSH(arena, &older, test->file);
        else if (is_outdated || (map_get(&stored->test_ids, test->id) == NOT_FOUND &&
                                 !changes_find(new_tests->changes, test->file)))
            return true;
    }
    take_base(new_tests, matrix_test_ids(arena, stored), older, true);
    return true;
}

/* The id of a Rust doctest has its line, so only their number shows that an item has a new one. */
static bool is_new_doctest(const struct new_tests *new_tests, const struct matrix *matrix,
                           const struct test *test)
{
    size_t item_size = (size_t)(matrix_doctest_line(matrix, test->id) - test->id);
    const char *item = arena_copy(new_tests->arena, test->id, item_size);
    const struct file_change *change = changes_find(new_tests->changes, test->file);
    if (change && change->kind == CHANGE_RENAMED && !change->hunks.count)
        return false;
    size_t before = 0, now = 0;
    for (size_t i = 0; i < new_tests->old_ids.count; i++)
        before += text_starts_with(new_tests->old_ids.items[i], item);
    for (size_t t = 0; t < matrix->tests.count; t++)
        now += text_starts_with(matrix->tests.items[t].id, item);
    /* A diff may give its fence to a neighbour. */
    return !before || (now > before && change_touches(change, test->line + 1, test->line + 1));
}

static bool is_new(const struct new_tests *new_tests, const struct matrix *matrix,
                   const struct test *test)
{
    const struct file_change *change = changes_find(new_tests->changes, test->file);
    if (test->file && map_get(&new_tests->skipped, test->file) != NOT_FOUND)
        return false;
    if (matrix_doctest_line(matrix, test->id) ? !is_new_doctest(new_tests, matrix, test)
                                              : map_get(&new_tests->old, test->id) != NOT_FOUND)
        return false;
    if (change && change->kind == CHANGE_RENAMED && text_starts_with(test->id, change->path) &&
        map_get(&new_tests->old, arena_printf(new_tests->arena, "%s%s", change->old_path,
                                              test->id + strlen(change->path))) != NOT_FOUND)
        return false;
    return new_tests->whole || !test->file ||
           change_touches(change, test->line ? test->line : 1,
                          test->line ? test->line : UINT32_MAX);
}

struct ids new_tests_among(const struct new_tests *new_tests, const struct matrix *matrix)
{
    struct ids found = { 0 };
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (is_new(new_tests, matrix, &matrix->tests.items[t]))
            LIST_PUSH(new_tests->arena, &found, t);
    return found;
}
