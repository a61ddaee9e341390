#include "reuse/name_links.h"

static int compare_links(const void *a, const void *b)
{
    return COMPARE(((const struct name_link *)a)->name, ((const struct name_link *)b)->name);
}

struct name_links name_links_of(struct name_links links, uint32_t name)
{
    size_t low = 0, high = links.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (links.items[middle].name < name)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < links.count && links.items[high].name == name)
        high++;
    return high > low ? (struct name_links){ links.items + low, high - low, 0 }
                      : (struct name_links){ 0 };
}

void name_links_add(struct arena *arena, struct name_links *links, struct ids names, size_t node)
{
    for (size_t i = 0; i < names.count; i++)
        LIST_PUSH(arena, links, (struct name_link){ names.items[i], (uint32_t)node });
}

void name_links_sort(struct name_links *links)
{
    sort_items(links->items, links->count, sizeof *links->items, compare_links);
}
