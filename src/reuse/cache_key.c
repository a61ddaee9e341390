#include "reuse/cache_key.h"

#include <string.h>

#include "base/file.h"
#include "reuse/declaration_graph.h"
#include "reuse/dependencies.h"
#include "reuse/outputs.h"
#include "syntax/language.h"

static uint64_t hash_number(uint64_t number, uint64_t seed)
{
    return hash_bytes(&number, sizeof number, seed);
}

static bool is_below(const struct project *project, struct strings places, const char *path)
{
    for (size_t i = 0; i < places.count; i++) {
        const char *place = path_below(project->root, places.items[i]);
        if (place && *place && path_below(place, path))
            return true;
    }
    return false;
}

bool cache_key_is_ours(const struct reuse_scope *scope, const char *path)
{
    const struct project *project = scope->project;
    return path_below(PROJECT_POLICY, path) ||
           (project->bench && !path_below(BENCH_TREES "/clean", path) &&
            path_matches(BENCH_TREES "|bench/freezes|bench/attic", path)) ||
           is_below(project, settings_list(scope->settings, "mutations"), path);
}

uint64_t cache_key_of_code(const struct reuse_scope *scope)
{
    uint64_t sum = 0;
    for (size_t f = 0; f < scope->matrix->files.count; f++) {
        const struct source_file *file = &scope->matrix->files.items[f];
        if (file->hash && !cache_key_is_ours(scope, file->path))
            sum += hash_text(file->path, file->hash);
    }
    return sum;
}

static uint64_t hash_mutant(const struct matrix *matrix, const struct mutant *mutant, uint64_t hash)
{
    hash = hash_text(mutant->id, hash + mutant->origin);
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        const struct source_file *file = &matrix->files.items[edit->file];
        uint64_t numbers[] = { file->hash, edit->kind, edit->start, edit->end };
        hash = hash_text(file->path, hash_bytes(numbers, sizeof numbers, hash));
        hash = hash_bytes(edit->text.data, edit->text.size, hash);
    }
    return hash;
}

uint64_t cache_key_of_corpus(const struct matrix *matrix)
{
    uint64_t hash = matrix->run.generated;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        hash = hash_mutant(matrix, mutant, hash + mutant->blunt);
        hash = hash_text(mutant->class, hash + mutant->rejection);
    }
    return hash;
}

/* A byte's place, by its line's and by what stands before it there. */
static uint64_t hash_place(const struct digest *digest, struct bytes source, uint32_t line,
                           uint32_t at, uint64_t hash)
{
    const char *before = memrchr(source.data, '\n', at), *start = before ? before + 1 : source.data;
    return hash_bytes(start, (size_t)(source.data + at - start),
                      hash_number(digest_place(digest, line), hash));
}

/* The place of a mutant outside the bodies of functions, if one declaration has all of it; else 0.
 * It may make a load fail, by way of any declaration that uses this one. */
static uint64_t hash_declared_place(struct code_files *files, const struct edit *edit)
{
    const struct code_file *file = code_files_get(files, edit->file);
    const struct declaration_graph *graph = declaration_graph_of_product(files);
    uint32_t first = declarations_at(&file->declarations, &file->digest, edit->start);
    if (first == NOT_FOUND || edit->start == edit->end ||
        first != declarations_at(&file->declarations, &file->digest, edit->end - 1) ||
        !declaration_graph_has(graph, edit->file))
        return 0;
    uint64_t parts[] = { declarations_place(&file->declarations, &file->digest, edit->start),
                         declarations_place(&file->declarations, &file->digest, edit->end - 1),
                         declaration_graph_users(graph, edit->file, first) };
    return hash_bytes(parts, sizeof parts, 0);
}

/* A generated mutant's key has no offset or line number, so it outlasts edits elsewhere. The
 * declarations that its function needs count for the tests that run it. */
static uint64_t hash_generated(struct code_files *files, const struct edit *edit, uint64_t hash)
{
    const struct source_file *file = &files->matrix->files.items[edit->file];
    const struct code_file *code = code_files_get(files, edit->file);
    uint32_t last_line = edit->line;
    for (uint32_t at = edit->start; at < edit->end; at++)
        last_line += file->content.data[at] == '\n';
    hash = hash_text(file->path, hash_number(code->declarations.for_all, hash));
    uint64_t declared =
        digest_function_at(&code->digest, edit->line) ? 0 : hash_declared_place(files, edit);
    if (declared) {
        hash = hash_number(declared, hash);
    } else {
        hash = hash_place(&code->digest, file->content, edit->line, edit->start, hash);
        hash = hash_place(&code->digest, file->content, last_line, edit->end, hash);
    }
    /* A copy of the code that it replaces may hold comments, and is told by those places already.
     */
    size_t size = edit->end - edit->start;
    const char *text = edit->text.data;
    const char *copy = memmem(text, edit->text.size, file->content.data + edit->start, size);
    if (!copy)
        return hash_bytes(text, edit->text.size, hash);
    size_t before = (size_t)(copy - text);
    return hash_bytes(copy + size, edit->text.size - before - size,
                      hash_bytes(text, before, hash + 1));
}

/* Any other may bring code of its own, which may call anything in the files that its file names. */
static uint64_t hash_named_code(const struct reuse_scope *scope, struct dependencies *dependencies,
                                const struct mutant *mutant, uint64_t hash)
{
    struct arena *arena = arena_new();
    struct ids files = { 0 };
    for (size_t i = 0; i < mutant->edits.count; i++)
        LIST_PUSH(arena, &files, mutant->edits.items[i].file);
    files = dependencies_of(arena, dependencies, files);
    for (size_t i = 0; i < files.count; i++)
        hash += code_files_get(scope->code, files.items[i])->digest.whole;
    arena_free(arena);
    return hash;
}

uint64_t *cache_keys_of_rows(struct arena *arena, const struct reuse_scope *scope)
{
    const struct matrix *matrix = scope->matrix;
    struct arena *scratch = arena_new();
    struct bitset unnamed = bitset_new(scratch, matrix->files.count);
    for (size_t f = 0; f < matrix->files.count; f++) {
        const char *path = matrix->files.items[f].path;
        const struct language *language = language_of(path, NULL);
        if (cache_key_is_ours(scope, path) || !language || path_matches(language->tests, path))
            bitset_add(unnamed, f);
    }
    struct dependencies *dependencies =
        dependencies_new(scratch, matrix, cache_key_copy_root(scratch, scope), unnamed);
    uint64_t *keys = ARENA_ARRAY(arena, uint64_t, matrix->mutants.count);
    uint64_t conditions = hash_number(matrix->run.inputs.options, matrix->run.inputs.environment);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        const struct edit *edit = mutant->edits.items;
        const struct digest *digest = mutant->origin == ORIGIN_GENERATED
                                          ? &code_files_get(scope->code, edit->file)->digest
                                          : NULL;
        keys[m] =
            digest && digest->parsed
                ? hash_generated(scope->code, edit, conditions)
                : hash_mutant(matrix, mutant,
                              digest ? conditions
                                     : hash_named_code(scope, dependencies, mutant, conditions));
    }
    arena_free(scratch);
    return keys;
}

uint64_t cache_key_of_function(struct code_files *files, uint32_t f, uint32_t function)
{
    const struct code_file *file = code_files_get(files, f);
    const struct declaration_graph *graph = declaration_graph_of_product(files);
    if (!declaration_graph_has(graph, f))
        return hash_number(file->digest.outside, file->keys.items[function]);
    struct needed_declarations needed = needed_declarations_new(arena_new(), graph);
    needed_declarations_add_function(&needed, f, function);
    arena_free(needed.arena);
    return hash_number(needed.hash + file->declarations.for_all, file->keys.items[function]);
}

uint64_t cache_key_of_declarations(const struct reuse_scope *scope)
{
    uint64_t sum = 0;
    for (uint32_t f = 0; f < scope->matrix->files.count; f++) {
        const struct source_file *file = &scope->matrix->files.items[f];
        const struct digest *digest =
            file->mutable ? &code_files_get(scope->code, f)->digest : NULL;
        if (digest && digest->parsed)
            sum += hash_text(file->path, digest->outside);
        else if (!cache_key_is_ours(scope, file->path) &&
                 (language_of(file->path, NULL) || dependencies_is_settings(file->path)))
            sum += hash_text(file->path, file->hash);
    }
    return sum;
}

const char *cache_key_copy_root(struct arena *arena, const struct reuse_scope *scope)
{
    return path_join(arena, scope->pristine, path_below(scope->project->top, scope->project->root));
}

void cache_key_follow_copy(const struct reuse_scope *scope)
{
    struct arena *arena = arena_new();
    const char *root = cache_key_copy_root(arena, scope);
    for (size_t f = 0; f < scope->matrix->files.count; f++) {
        struct source_file *file = &scope->matrix->files.items[f];
        file->hash = file_hash(path_join(arena, root, file->path));
    }
    arena_free(arena);
}

bool cache_key_is_harmless(const struct reuse_scope *scope, struct source_file file)
{
    return cache_key_is_ours(scope, file.path) ||
           (scope->store && outputs_include(scope->store, file.hash)) ||
           is_below(scope->project, settings_list(scope->settings, "keep-list"), file.path);
}

/* Whether each file of `side` is harmless, or in `other` as it is. */
static bool has_only_harmless(const struct reuse_scope *scope, const struct matrix *side,
                              const struct matrix *other)
{
    for (size_t f = 0; f < side->files.count; f++) {
        struct source_file file = side->files.items[f];
        uint32_t place = map_get(&other->file_paths, file.path);
        if (file.hash && (place == NOT_FOUND || file.hash != other->files.items[place].hash) &&
            !cache_key_is_harmless(scope, file))
            return false;
    }
    return true;
}

bool cache_key_differs_harmlessly(const struct reuse_scope *scope, const struct matrix *earlier)
{
    return has_only_harmless(scope, scope->matrix, earlier) &&
           has_only_harmless(scope, earlier, scope->matrix);
}
