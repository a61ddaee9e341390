#include "reuse/changed_definitions.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "syntax/test_definitions.h"

struct test_file {
    bool is_read;
    bool takes_over; /* it names a file with a changed definition, or one that names such */
    struct test_definitions all, changed;
};

struct changed_definitions {
    struct code_files *code;
    const struct changes *changes;
    struct test_file *files; /* for each of the matrix's */
    struct ids defining;     /* those with a changed definition */
};

/* Empty unless it is code of the runner's, and not the product's. */
static struct bytes read_test_code(struct arena *arena, const struct code_files *code, uint32_t f)
{
    const struct source_file *file = &code->matrix->files.items[f];
    struct bytes source;
    return !file->mutable && code_files_language(code, f) &&
                   file_read(arena, path_join(arena, code->root, file->path), &source,
                             &(struct error){ 0 })
               ? source
               : (struct bytes){ "", 0 };
}

/* Lines that were removed just before or after it were no part of it. */
static bool is_changed(const struct file_change *change, struct test_definition definition)
{
    for (size_t i = 0; change && i < change->hunks.count; i++) {
        struct change_hunk hunk = change->hunks.items[i];
        if (hunk.count ? hunk.first <= definition.last_line &&
                             definition.first_line < hunk.first + hunk.count
                       : definition.first_line <= hunk.first && hunk.first < definition.last_line)
            return true;
    }
    return change && change->whole;
}

static const struct test_file *file_at(struct changed_definitions *changed, uint32_t f)
{
    struct arena *arena = changed->code->arena;
    struct test_file *file = &changed->files[f];
    if (file->is_read)
        return file;
    const char *path = changed->code->matrix->files.items[f].path;
    const struct outline *outline =
        code_files_parse(changed->code, path, read_test_code(arena, changed->code, f));
    file->is_read = true;
    if (outline)
        file->all = test_definitions_find(arena, outline);
    for (size_t i = 0; i < file->all.count; i++)
        if (is_changed(changes_find(changed->changes, path), file->all.items[i]))
            LIST_PUSH(arena, &file->changed, file->all.items[i]);
    return file;
}

/* The word by which other code names the file. */
static const char *name_of(struct arena *arena, const char *path)
{
    if (path_matches("__init__.py|index.*", path_name(path)))
        return path_name(path_folder(arena, path));
    return arena_copy(arena, path_name(path), (size_t)(strrchr(path, '.') - path_name(path)));
}

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_word_part(at[-1])) && !is_word_part(at[strlen(word)]))
            return true;
    return false;
}

static void mark_takers(struct changed_definitions *changed)
{
    const struct matrix *matrix = changed->code->matrix;
    struct arena *arena = arena_new();
    struct ids named = ids_copy(arena, changed->defining);
    struct bytes *sources = ARENA_ARRAY(arena, struct bytes, matrix->files.count);
    for (uint32_t f = 0; named.count && f < matrix->files.count; f++)
        sources[f] = read_test_code(arena, changed->code, f);
    for (size_t i = 0; i < named.count; i++) {
        const char *name = name_of(arena, matrix->files.items[named.items[i]].path);
        for (uint32_t f = 0; f < matrix->files.count; f++)
            if (f != named.items[i] && !changed->files[f].takes_over &&
                has_word(sources[f].data, name)) {
                changed->files[f].takes_over = true;
                LIST_PUSH(arena, &named, f);
            }
    }
    arena_free(arena);
}

struct changed_definitions *changed_definitions_find(struct code_files *files,
                                                     const struct changes *changes)
{
    struct changed_definitions *changed = ARENA_NEW(files->arena, struct changed_definitions);
    *changed = (struct changed_definitions){ .code = files,
                                             .changes = changes,
                                             .files = ARENA_ARRAY(files->arena, struct test_file,
                                                                  files->matrix->files.count) };
    for (size_t c = 0; c < changes->files.count; c++) {
        uint32_t f = map_get(&files->matrix->file_paths, changes->files.items[c].path);
        if (f != NOT_FOUND && file_at(changed, f)->changed.count)
            LIST_PUSH(files->arena, &changed->defining, f);
    }
    mark_takers(changed);
    return changed;
}

static uint32_t place_of(const struct changed_definitions *changed, const char *path)
{
    return path ? map_get(&changed->code->matrix->file_paths, path) : NOT_FOUND;
}

bool changed_definitions_concern(const struct changed_definitions *changed, const char *path)
{
    uint32_t f = place_of(changed, path);
    return changes_find(changed->changes, path) || (f != NOT_FOUND && changed->files[f].takes_over);
}

static size_t best_fit(struct test_definitions definitions, const char *id)
{
    struct arena *arena = arena_new();
    size_t best = 0;
    for (size_t i = 0; i < definitions.count; i++) {
        size_t fit = test_definition_fit(arena, &definitions.items[i], id);
        best = fit > best ? fit : best;
    }
    arena_free(arena);
    return best;
}

bool changed_definitions_edit(struct changed_definitions *changed, const struct test *test)
{
    uint32_t own = place_of(changed, test->file);
    for (size_t i = 0; i < changed->defining.count; i++) {
        uint32_t f = changed->defining.items[i];
        if (test->file && f != own && (own == NOT_FOUND || !changed->files[own].takes_over))
            continue;
        size_t fit = best_fit(changed->files[f].changed, test->id);
        if (fit && fit == best_fit(changed->files[f].all, test->id) &&
            (f == own || own == NOT_FOUND || fit > best_fit(file_at(changed, own)->all, test->id)))
            return true;
    }
    return false;
}
