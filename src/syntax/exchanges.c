#include "syntax/exchanges.h"

#include <string.h>

struct site {
    struct change change;
    const struct function *function;
    const char *qualifier;
};

static const char *qualifier_of(struct arena *arena, const char *name)
{
    size_t size = strlen(name);
    while (size && !strchr(".:", name[size - 1]))
        size--;
    return arena_copy(arena, name, size);
}

static int compare_groups(const struct site *a, const struct site *b)
{
    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : strcmp(a->qualifier, b->qualifier);
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    int by_group = compare_groups(a, b);
    return by_group ? by_group : COMPARE(a->change.start, b->change.start);
}

static void exchange(struct arena *arena, struct outline *outline, const struct site *group,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct change change = group[i].change;
        for (size_t k = 1; k < count && text_equal(change.text, group[i].change.text); k++)
            change.text = group[(i + k) % count].change.text;
        if (text_equal(change.text, group[i].change.text))
            return;
        LIST_PUSH(arena, &outline->changes, change);
    }
}

void exchanges_add(struct arena *arena, struct outline *outline, struct change_list changes)
{
    LIST_OF(struct site) sites = { 0 };
    for (size_t i = 0; i < changes.count; i++) {
        struct change change = changes.items[i];
        const struct function *function = outline_function(outline, change.start, change.end);
        /* No mutant may add or remove a line. */
        if (function && !strchr(change.text, '\n'))
            LIST_PUSH(arena, &sites,
                      (struct site){ change, function, qualifier_of(arena, change.text) });
    }
    sort_items(sites.items, sites.count, sizeof(struct site), compare_sites);
    for (size_t first = 0, end = 0; first < sites.count; first = end) {
        while (end < sites.count && compare_groups(&sites.items[first], &sites.items[end]) == 0)
            end++;
        exchange(arena, outline, &sites.items[first], end - first);
    }
}
