#include "reuse/build_key.h"

#include "base/file.h"
#include "reuse/cache_key.h"
#include "reuse/declaration_graph.h"
#include "reuse/dependencies.h"

static struct needed_declarations nothing_needed(struct code_files *files)
{
    struct needed_declarations needed =
        needed_declarations_new(arena_new(), declaration_graph_of_product(files));
    needed.to_compile = true;
    return needed;
}

/* The conditions, the settings, and the code that may count without being named. */
static uint64_t hash_common(const struct reuse_scope *scope)
{
    const struct matrix *matrix = scope->matrix;
    struct needed_declarations needed = nothing_needed(scope->code);
    needed_declarations_add_load(&needed);
    arena_free(needed.arena);
    uint64_t sum = matrix->run.inputs.options + matrix->run.inputs.environment + needed.hash;
    for (uint32_t f = 0; f < matrix->files.count; f++) {
        const struct source_file *source = &matrix->files.items[f];
        const struct language *language = code_files_language(scope->code, f);
        if (language ? path_matches(language->tests, source->path)
                     : !dependencies_is_settings(source->path))
            continue;
        const struct code_file *file = code_files_get(scope->code, f);
        if (!file->digest.parsed || !declaration_graph_has(needed.graph, f))
            sum +=
                hash_text(source->path, file->digest.parsed ? file->digest.outside : source->hash);
    }
    return sum;
}

uint64_t build_key_of_line(void *context, uint32_t f, uint32_t line)
{
    struct build_keys *keys = context;
    const struct digest *digest = &code_files_get(keys->scope.code, f)->digest;
    keys->common = keys->common ? keys->common : hash_common(&keys->scope);
    uint32_t first = digest->parsed ? digest_function_around(digest, line) : NOT_FOUND;
    if (first == NOT_FOUND)
        return keys->common + cache_key_of_declarations(&keys->scope);
    uint64_t key = hash_bytes(&digest->outside, sizeof digest->outside, keys->common);
    struct needed_declarations needed = nothing_needed(keys->scope.code);
    for (uint32_t i = first;
         i < digest->functions.count && digest->functions.items[i].start_line <= line; i++) {
        key += digest_unit(digest, i);
        if (declaration_graph_has(needed.graph, f))
            needed_declarations_add_function(&needed, f, i);
    }
    arena_free(needed.arena);
    return key + needed.hash;
}
