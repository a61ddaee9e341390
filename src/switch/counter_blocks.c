#include "switch/counter_blocks.h"

static bool take(struct bitset taken, struct counter_block block)
{
    uint64_t end = (uint64_t)block.first + block.size;
    if (block.size < block.needed || end > taken.size)
        return false;
    for (uint32_t i = block.first; i < end; i++)
        if (bitset_has(taken, i))
            return false;
    for (uint32_t i = block.first; i < end; i++)
        bitset_add(taken, i);
    return true;
}

uint32_t counter_blocks_place(struct counter_block *blocks, size_t count)
{
    struct arena *arena = arena_new();
    uint32_t needed = 0, moved = 0, end = 0;
    for (size_t i = 0; i < count; i++)
        needed += blocks[i].needed;
    struct bitset taken = bitset_new(arena, 2 * (size_t)needed), kept = bitset_new(arena, count);
    for (size_t i = 0; i < count; i++) {
        if (!blocks[i].needed || !take(taken, blocks[i])) {
            moved += blocks[i].needed;
            continue;
        }
        bitset_add(kept, i);
        end = blocks[i].first + blocks[i].size > end ? blocks[i].first + blocks[i].size : end;
    }
    if (end + moved > taken.size) {
        bitset_clear(kept);
        end = 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (bitset_has(kept, i))
            continue;
        blocks[i].first = end;
        end += blocks[i].size = blocks[i].needed;
    }
    arena_free(arena);
    return end;
}
