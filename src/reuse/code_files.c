#include "reuse/code_files.h"

#include <stdlib.h>

#include "base/file.h"
#include "syntax/rust_items.h"

static int compare_keys(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void keys_sort(struct keys *keys)
{
    sort_items(keys->items, keys->count, sizeof *keys->items, compare_keys);
}

bool keys_contain(struct keys sorted, uint64_t key)
{
    return sorted.count && bsearch(&key, sorted.items, sorted.count, sizeof key, compare_keys);
}

struct code_files *code_files_open(const struct matrix *matrix, const char *root,
                                   const char *preferred)
{
    struct arena *arena = arena_new();
    struct code_files *files = ARENA_NEW(arena, struct code_files);
    *files =
        (struct code_files){ .arena = arena,
                             .matrix = matrix,
                             .root = arena_strdup(arena, root),
                             .languages = preferred,
                             .syntax = syntax_open(),
                             .all = ARENA_ARRAY(arena, struct code_file, matrix->files.count) };
    return files;
}

void code_files_close(struct code_files *files)
{
    if (!files)
        return;
    syntax_close(files->syntax);
    arena_free(files->arena);
}

const struct language *code_files_language(const struct code_files *files, uint32_t f)
{
    const struct language *language =
        language_of(files->matrix->files.items[f].path, files->languages);
    return language && (!files->languages || text_in_list(files->languages, '|', language->name))
               ? language
               : NULL;
}

const struct outline *code_files_parse(struct code_files *files, const char *path,
                                       struct bytes source)
{
    const struct language *language = language_of(path, files->languages);
    const struct outline *outline;
    return language && source.data &&
                   syntax_parse(files->syntax, language, source, &outline, &(struct error){ 0 })
               ? outline
               : NULL;
}

const struct code_file *code_files_get(struct code_files *files, uint32_t f)
{
    struct code_file *file = &files->all[f];
    const char *path = files->matrix->files.items[f].path;
    if (file->is_read)
        return file;
    const struct language *language = language_of(path, files->languages);
    struct bytes source;
    file->is_read = true;
    file->is_for_runner = code_files_language(files, f) != NULL;
    if (!(language || text_ends_with(path, ".md")) ||
        !file_read(files->arena, path_join(files->arena, files->root, path), &source,
                   &(struct error){ 0 }))
        return file;
    if (!language) {
        file->is_markdown = true;
        file->digest.examples = rust_examples_of_document(files->arena, source.data);
        names_add_words(files->arena, &file->names.examples, source.data, source.size);
        ids_sort(&file->names.examples);
        return file;
    }
    const struct outline *outline = code_files_parse(files, path, source);
    file->is_test_code = language_is_test_file(language, path, source);
    file->may_hold_tests = file->is_test_code || text_equal(language->name, "rust");
    if (!outline)
        return file;
    file->digest = digest_outline(files->arena, outline, file->may_hold_tests);
    if (!file->digest.parsed)
        return file;
    file->names = names_of_file(files->arena, outline, &file->digest);
    file->declarations = declarations_of_file(files->arena, outline, &file->digest, &file->names,
                                              path, file->is_test_code);
    for (uint32_t i = 0; i < file->digest.functions.count; i++)
        LIST_PUSH(files->arena, &file->keys, hash_text(path, digest_unit(&file->digest, i)));
    return file;
}
