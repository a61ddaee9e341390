/* ids.h: lists of small numbers (places in another list), and sets of them as bits. */
#ifndef KILLRATE_BASE_IDS_H
#define KILLRATE_BASE_IDS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* Push with LIST_PUSH. Lists in the matrix are sorted and hold no repeat. */
struct ids {
    uint32_t *items;
    size_t count, capacity;
};

/* Sorts and drops repeats. */
void ids_sort(struct ids *list);
struct ids ids_copy(struct arena *arena, struct ids list);
void ids_extend(struct arena *arena, struct ids *list, struct ids more);
/* 0, 1, ... count - 1. */
struct ids ids_up_to(struct arena *arena, size_t count);
/* The rest need sorted lists. */
/* The index of the id, or the count if it is absent. */
size_t ids_find(struct ids list, uint32_t id);
void ids_insert(struct arena *arena, struct ids *list, uint32_t id);
void ids_remove(struct ids *list, uint32_t id);
bool ids_contain(struct ids list, uint32_t id);
bool ids_within(struct ids part, struct ids whole);
bool ids_equal(struct ids a, struct ids b);

struct bitset {
    uint64_t *words;
    size_t size;
};

struct bitset bitset_new(struct arena *arena, size_t size);
struct bitset bitset_copy(struct arena *arena, struct bitset set);
void bitset_clear(struct bitset set);
void bitset_add_all(struct bitset set, struct ids list);
struct ids bitset_ids(struct arena *arena, struct bitset set);

static inline void bitset_add(struct bitset set, size_t id)
{
    set.words[id / 64] |= UINT64_C(1) << id % 64;
}

static inline void bitset_remove(struct bitset set, size_t id)
{
    set.words[id / 64] &= ~(UINT64_C(1) << id % 64);
}

static inline bool bitset_has(struct bitset set, size_t id)
{
    return set.words[id / 64] >> id % 64 & 1;
}

struct scored_id {
    uint32_t id;
    double score;
};

/* From the highest score, and by id among equals. */
void scored_ids_sort(struct scored_id *items, size_t count);

#endif
