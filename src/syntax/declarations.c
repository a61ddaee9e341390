#include "syntax/declarations.h"

#include <string.h>

#include "syntax/declaration_reader.h"

static bool is_any_in(struct ids names, struct ids sorted)
{
    for (size_t i = 0; i < names.count; i++)
        if (ids_contain(sorted, names.items[i]))
            return true;
    return false;
}

/* A constant that its own file has no use for may be a setting that a library looks up, and such an
 * import may be there for its effects. */
static void settle_kinds(struct declaration_reader *reader)
{
    struct arena *scratch = reader->arena;
    struct ids used = { 0 };
    for (size_t i = 0; i < reader->digest->functions.count; i++)
        ids_extend(scratch, &used, reader->names->functions[i].mentions);
    struct bitset counted = bitset_new(scratch, reader->drafts.count);
    for (bool grew = true; grew;) {
        struct ids known = ids_copy(scratch, used);
        ids_sort(&known);
        grew = false;
        for (size_t i = 0; i < reader->drafts.count; i++) {
            struct draft_declaration *draft = &reader->drafts.items[i];
            if (draft->is_named_if_used && is_any_in(draft->it.names, known))
                draft->it.kind = DECLARATION_NAMED;
            if (draft->it.kind != DECLARATION_NAMED || bitset_has(counted, i))
                continue;
            bitset_add(counted, i);
            ids_extend(scratch, &used, draft->it.mentions);
            ids_extend(scratch, &used, draft->it.head_mentions);
            grew = true;
        }
    }
}

/* Order counts between a declaration and those for all, and among those of one name. */
static void finish(struct arena *kept, struct declaration_reader *reader)
{
    struct arena *scratch = reader->arena;
    struct declarations *result = &reader->result;
    struct map namesakes = { 0 };
    for (uint32_t i = 0; i < reader->drafts.count; i++) {
        const struct draft_declaration *draft = &reader->drafts.items[i];
        struct declaration it = draft->it;
        if (!draft->has_tokens && it.kind != DECLARATION_MODULE) { /* it has only a test */
            it = (struct declaration){ .kind = DECLARATION_NAMED, .owner = NOT_FOUND };
            LIST_PUSH(kept, &result->all, it);
            continue;
        }
        struct ids *lists[] = { &it.names, &it.mentions, &it.head_mentions, &it.bases,
                                &it.library_bases };
        for (size_t k = 0; k < COUNT_OF(lists); k++) {
            ids_sort(lists[k]);
            *lists[k] = ids_copy(kept, *lists[k]);
        }
        const char *key = arena_printf(
            scratch, "%llx",
            (unsigned long long)hash_bytes(it.names.items, it.names.count * sizeof(uint32_t), 0));
        uint32_t earlier = it.kind == DECLARATION_NAMED ? map_get(&namesakes, key) + 1 : 0;
        if (it.kind == DECLARATION_NAMED)
            map_put(scratch, &namesakes, key, earlier);
        uint64_t parts[] = { it.hash, result->for_all, earlier, it.kind };
        it.text = draft->is_same_in_any_file ? it.hash : 0;
        it.hash = hash_text(reader->path, hash_bytes(parts, sizeof parts, 0));
        if (it.kind == DECLARATION_FOR_ALL)
            result->for_all = it.hash;
        if (it.kind == DECLARATION_FOR_FILE)
            LIST_PUSH(kept, &result->for_file, i);
        LIST_PUSH(kept, &result->all, it);
    }
    ids_sort(&result->values);
    result->values = ids_copy(kept, result->values);
    for (size_t i = 0; i < reader->digest->functions.count; i++)
        result->functions[i].modules = ids_copy(kept, result->functions[i].modules);
}

struct declarations declarations_of_file(struct arena *arena, const struct outline *outline,
                                         const struct digest *digest,
                                         const struct file_names *names, const char *path,
                                         bool is_test_code)
{
    struct declaration_reader reader = {
        .arena = arena_new(),
        .outline = outline,
        .digest = digest,
        .names = names,
        .path = path,
        .is_test_code = is_test_code,
        .result = { .functions =
                        ARENA_ARRAY(arena, struct declared_function, digest->functions.count),
                    .of_tokens = ARENA_ARRAY(arena, uint32_t, digest->tokens.count) }
    };
    if (!outline->language->declare) {
        struct draft_declaration *draft = declaration_start(&reader, DECLARATION_FOR_ALL);
        draft->it.hash = digest->outside;
        draft->has_tokens = true;
    } else {
        for (size_t i = 0; i < digest->tokens.count; i++)
            reader.result.of_tokens[i] = NOT_FOUND;
        outline->language->declare(&reader);
        declaration_start(&reader, DECLARATION_FOR_FILE);
        declaration_take(&reader, reader.drafts.count - 1, UINT32_MAX);
        settle_kinds(&reader);
    }
    finish(arena, &reader);
    arena_free(reader.arena);
    return reader.result;
}

/* The place of the last token that starts at that byte or before it; the count if there is none. */
static size_t token_at(const struct digest *digest, uint32_t at)
{
    size_t low = 0, high = digest->tokens.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (digest->tokens.items[middle].start <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? low - 1 : digest->tokens.count;
}

uint32_t declarations_at(const struct declarations *declarations, const struct digest *digest,
                         uint32_t at)
{
    size_t token = token_at(digest, at);
    return token == digest->tokens.count ||
                   at >= digest->tokens.items[token].start + digest->tokens.items[token].size
               ? NOT_FOUND
               : declarations->of_tokens[token];
}

uint64_t declarations_place(const struct declarations *declarations, const struct digest *digest,
                            uint32_t at)
{
    size_t token = token_at(digest, at);
    const struct declaration *own = &declarations->all.items[declarations->of_tokens[token]];
    uint64_t place[] = { token - own->first_token, at - digest->tokens.items[token].start };
    return hash_bytes(place, sizeof place, own->hash);
}
