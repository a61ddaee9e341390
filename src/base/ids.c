#include "base/ids.h"

#include <string.h>

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void ids_sort(struct ids *list)
{
    sort_items(list->items, list->count, sizeof *list->items, compare_ids);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!kept || list->items[kept - 1] != list->items[i])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

struct ids ids_copy(struct arena *arena, struct ids list)
{
    if (!list.count)
        return (struct ids){ 0 };
    return (struct ids){ arena_copy(arena, list.items, list.count * sizeof *list.items), list.count,
                         list.count };
}

void ids_extend(struct arena *arena, struct ids *list, struct ids more)
{
    for (size_t i = 0; i < more.count; i++)
        LIST_PUSH(arena, list, more.items[i]);
}

struct ids ids_up_to(struct arena *arena, size_t count)
{
    struct ids list = { ARENA_ARRAY(arena, uint32_t, count), count, count };
    for (uint32_t i = 0; i < count; i++)
        list.items[i] = i;
    return list;
}

/* Where the id is, or would go. */
static size_t lower_bound(struct ids list, uint32_t id)
{
    size_t low = 0, high = list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list.items[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t ids_find(struct ids list, uint32_t id)
{
    size_t at = lower_bound(list, id);
    return at < list.count && list.items[at] == id ? at : list.count;
}

bool ids_contain(struct ids list, uint32_t id)
{
    return ids_find(list, id) < list.count;
}

void ids_insert(struct arena *arena, struct ids *list, uint32_t id)
{
    size_t at = lower_bound(*list, id);
    if (at < list->count && list->items[at] == id)
        return;
    LIST_PUSH(arena, list, id);
    memmove(list->items + at + 1, list->items + at, (list->count - 1 - at) * sizeof id);
    list->items[at] = id;
}

void ids_remove(struct ids *list, uint32_t id)
{
    size_t at = ids_find(*list, id);
    if (at < list->count)
        memmove(list->items + at, list->items + at + 1, (--list->count - at) * sizeof id);
}

bool ids_within(struct ids part, struct ids whole)
{
    if (part.count > whole.count)
        return false;
    for (size_t i = 0; i < part.count; i++)
        if (!ids_contain(whole, part.items[i]))
            return false;
    return true;
}

bool ids_equal(struct ids a, struct ids b)
{
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

struct bitset bitset_new(struct arena *arena, size_t size)
{
    return (struct bitset){ ARENA_ARRAY(arena, uint64_t, size / 64 + 1), size };
}

struct bitset bitset_copy(struct arena *arena, struct bitset set)
{
    set.words = arena_copy(arena, set.words, (set.size / 64 + 1) * sizeof *set.words);
    return set;
}

void bitset_clear(struct bitset set)
{
    memset(set.words, 0, (set.size / 64 + 1) * sizeof *set.words);
}

void bitset_add_all(struct bitset set, struct ids list)
{
    for (size_t i = 0; i < list.count; i++)
        bitset_add(set, list.items[i]);
}

struct ids bitset_ids(struct arena *arena, struct bitset set)
{
    size_t words = set.size / 64 + 1, count = 0;
    for (size_t w = 0; w < words; w++)
        count += (size_t)__builtin_popcountll(set.words[w]);
    struct ids list = { ARENA_ARRAY(arena, uint32_t, count), 0, count };
    for (size_t w = 0; w < words; w++)
        for (uint64_t bits = set.words[w]; bits; bits &= bits - 1)
            list.items[list.count++] = (uint32_t)(w * 64 + (size_t)__builtin_ctzll(bits));
    return list;
}

static int compare_scored(const void *left, const void *right)
{
    const struct scored_id *a = left, *b = right;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->id, b->id);
}

void scored_ids_sort(struct scored_id *items, size_t count)
{
    sort_items(items, count, sizeof *items, compare_scored);
}
