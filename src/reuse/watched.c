#include "reuse/watched.h"

#include <string.h>

/* Lines do not tell such functions apart. */
static bool shares_a_line(const struct digest *digest, size_t i)
{
    const struct function_digest *all = digest->functions.items;
    return (i && all[i - 1].last_line >= all[i].start_line) ||
           (i + 1 < digest->functions.count && all[i].last_line >= all[i + 1].start_line);
}

static void add_named(struct bitset functions, const struct digest *digest, const char *name)
{
    for (size_t i = 0; name && i < digest->functions.count; i++)
        if (text_equal(digest->functions.items[i].name, name))
            bitset_add(functions, i);
}

static void add_traced(struct arena *arena, const struct reuse_scope *scope,
                       const struct matrix *measured, struct line_moves *moves,
                       struct bitset *watched)
{
    for (size_t i = 0; i < measured->lines.count; i++) {
        struct line line = measured->lines.items[i];
        uint32_t f = map_get(&scope->matrix->file_paths, measured->files.items[line.file].path);
        const struct code_file *file = f == NOT_FOUND ? NULL : code_files_get(scope->code, f);
        if (!file || !file->digest.parsed || file->is_test_code)
            continue;
        if (!watched[f].size)
            watched[f] = bitset_new(arena, file->digest.functions.count + 1);
        uint32_t number = moves ? line_moves_follow(moves, line.file, line.number) : line.number;
        const struct function_digest *function = digest_function_at(&file->digest, number);
        if (!number)
            add_named(watched[f], &file->digest,
                      line_moves_function(moves, line.file, line.number));
        else if (function)
            bitset_add(watched[f], (size_t)(function - file->digest.functions.items));
    }
}

/* Python's watch needs no counter. It misses only a function that a library compiles, for which the
 * library must get hold of it. A file of tests is not traced, whatever it is called. */
static void add_only_called(struct arena *arena, const struct reuse_scope *scope,
                            const struct matrix *measured, struct bitset *watched)
{
    struct ids files = { 0 }, values = { 0 };
    struct map test_files = { 0 };
    for (size_t t = 0; t < measured->tests.count; t++)
        if (measured->tests.items[t].file)
            map_put(arena, &test_files, measured->tests.items[t].file, 0);
    for (uint32_t f = 0; f < scope->matrix->files.count; f++) {
        const char *path = scope->matrix->files.items[f].path;
        if (!text_ends_with(path, ".py"))
            continue;
        const struct code_file *file = code_files_get(scope->code, f);
        ids_extend(arena, &values, file->declarations.values);
        if (file->digest.parsed && !file->is_test_code &&
            (watched[f].size || map_get(&test_files, path) == NOT_FOUND))
            LIST_PUSH(arena, &files, f);
    }
    ids_sort(&values);
    for (size_t k = 0; k < files.count; k++) {
        const struct code_file *file = code_files_get(scope->code, files.items[k]);
        struct bitset *functions = &watched[files.items[k]];
        if (!functions->size)
            *functions = bitset_new(arena, file->digest.functions.count + 1);
        for (size_t i = 0; i < file->digest.functions.count; i++) {
            const char *name = file->digest.functions.items[i].short_name;
            if (file->declarations.functions[i].is_undecorated &&
                !ids_contain(values, name_number(name, strlen(name))))
                bitset_add(*functions, i);
        }
    }
}

struct bitset *watched_functions(struct arena *arena, const struct reuse_scope *scope,
                                 const struct matrix *measured, struct line_moves *moves)
{
    struct bitset *watched = ARENA_ARRAY(arena, struct bitset, scope->matrix->files.count);
    if (!scope->can.watches)
        return watched;
    add_traced(arena, scope, measured, moves, watched);
    if (scope->can.trace_lines)
        add_only_called(arena, scope, measured, watched);
    for (uint32_t f = 0; f < scope->matrix->files.count; f++) {
        const struct digest *digest =
            watched[f].size ? &code_files_get(scope->code, f)->digest : NULL;
        for (size_t i = 0; digest && i < digest->functions.count; i++)
            if (shares_a_line(digest, i))
                bitset_remove(watched[f], i);
    }
    return watched;
}
