/* name_links.h: from the numbers of names (syntax/names.h) to the nodes of a graph. No I/O. */
#ifndef KILLRATE_REUSE_NAME_LINKS_H
#define KILLRATE_REUSE_NAME_LINKS_H

#include "base/ids.h"

struct name_link {
    uint32_t name, node;
};

struct name_links {
    struct name_link *items;
    size_t count, capacity;
};

void name_links_add(struct arena *arena, struct name_links *links, struct ids names, size_t node);
void name_links_sort(struct name_links *links);
/* The part of a sorted list that has that name. */
struct name_links name_links_of(struct name_links links, uint32_t name);

#endif
