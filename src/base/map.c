#include "base/map.h"

#include <string.h>

#include "base/text.h"

struct map_slot {
    const char *key;
    uint32_t hash, value;
};

static struct map_slot *slot_for(const struct map *map, const char *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

uint32_t map_get(const struct map *map, const char *key)
{
    if (!map->count)
        return NOT_FOUND;
    const struct map_slot *slot = slot_for(map, key, (uint32_t)hash_text(key, 0));
    return slot->key ? slot->value : NOT_FOUND;
}

void map_put(struct arena *arena, struct map *map, const char *key, uint32_t value)
{
    if (map->count * 2 >= map->capacity) {
        struct map old = *map;
        map->capacity = old.capacity ? old.capacity * 2 : 16;
        map->slots = ARENA_ARRAY(arena, struct map_slot, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key)
                *slot_for(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
    uint32_t hash = (uint32_t)hash_text(key, 0);
    struct map_slot *slot = slot_for(map, key, hash);
    map->count += !slot->key;
    *slot = (struct map_slot){ key, hash, value };
}
