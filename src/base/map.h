/* map.h: from strings to numbers. All zero is an empty map. Keys are borrowed, not copied. */
#ifndef KILLRATE_BASE_MAP_H
#define KILLRATE_BASE_MAP_H

#include <stdint.h>

#include "base/arena.h"

#define NOT_FOUND UINT32_MAX

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* NOT_FOUND when the key is absent. */
uint32_t map_get(const struct map *map, const char *key);
void map_put(struct arena *arena, struct map *map, const char *key, uint32_t value);

#endif
