#include "reuse/strays.h"

/* Packed, each is the two halves of its function, the count of its tests, and then those. */
enum { HEAD = 3 };

void strays_add(struct arena *arena, struct strays *strays, uint64_t function, uint32_t test)
{
    size_t at = 0;
    while (at < strays->count && strays->items[at].function != function)
        at++;
    if (at == strays->count)
        LIST_PUSH(arena, strays, (struct stray){ .function = function });
    ids_insert(arena, &strays->items[at].tests, test);
}

struct ids strays_pack(struct arena *arena, struct strays strays)
{
    struct ids packed = { 0 };
    for (size_t i = 0; i < strays.count; i++) {
        struct stray stray = strays.items[i];
        LIST_PUSH(arena, &packed, (uint32_t)(stray.function >> 32));
        LIST_PUSH(arena, &packed, (uint32_t)stray.function);
        LIST_PUSH(arena, &packed, (uint32_t)stray.tests.count);
        for (size_t k = 0; k < stray.tests.count; k++)
            LIST_PUSH(arena, &packed, stray.tests.items[k]);
    }
    return packed;
}

struct strays strays_unpack(struct arena *arena, struct ids packed)
{
    struct strays strays = { 0 };
    for (size_t at = 0; at + HEAD <= packed.count;) {
        uint32_t *head = packed.items + at;
        at += HEAD + (size_t)head[2];
        if (at <= packed.count)
            LIST_PUSH(
                arena, &strays,
                (struct stray){ (uint64_t)head[0] << 32 | head[1], { head + HEAD, head[2], 0 } });
    }
    return strays;
}
