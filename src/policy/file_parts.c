#include "policy/file_parts.h"

static bool stands_apart(const struct reach_file *reach, const struct traced_file *file,
                         const struct function_digest *function)
{
    if (file->apart == APART_TESTS || file->apart == APART_NONE)
        return file->apart == APART_TESTS && function->is_test;
    if (strings_contain(file->exceptions, function->name))
        return file->apart == APART_NAMED;
    for (size_t i = 0; file->apart == APART_NAMED && i < file->function_parts.count; i++)
        if (text_equal(reach->parts.items[file->function_parts.items[i]].function, function->name))
            return true;
    return file->apart == APART_ALL;
}

static uint64_t add_function(const struct function_digest *function, uint64_t hash)
{
    return hash_text(function->name, hash + function->hash);
}

const char *file_parts_rest(struct arena *arena, const struct reach_file *reach,
                            const struct traced_file *file, const struct digest *digest)
{
    uint64_t hash = digest->outside + digest->examples;
    for (size_t i = 0; i < digest->functions.count; i++)
        if (!stands_apart(reach, file, &digest->functions.items[i]))
            hash = add_function(&digest->functions.items[i], hash);
    return reach_hash(arena, hash);
}

const char *file_parts_function(struct arena *arena, const struct digest *digest, const char *name)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < digest->functions.count; i++)
        if (text_equal(digest->functions.items[i].name, name))
            hash = add_function(&digest->functions.items[i], hash);
    return reach_hash(arena, hash);
}

const char *file_parts_test(struct arena *arena, const struct digest *digest,
                            const char *short_name)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < digest->functions.count; i++)
        if (text_equal(digest->functions.items[i].short_name, short_name))
            hash = add_function(&digest->functions.items[i], hash);
    return reach_hash(arena, hash);
}
