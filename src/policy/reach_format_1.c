#include "policy/reach_format_1.h"

#include <string.h>

#include "formats/keep_list.h"

static uint32_t part_of(struct arena *arena, struct reach_file *reach, const char *name)
{
    const char *end = strstr(name, "::");
    const char *path = end ? arena_copy(arena, name, (size_t)(end - name)) : name;
    uint32_t file = map_get(&reach->paths, path);
    if (!reach->files.count || file == NOT_FOUND)
        file = reach_add_file(arena, reach, (struct traced_file){ .path = path });
    return reach->files.items[file].whole_part;
}

struct reach_file reach_format_1_parse(struct arena *arena, char *text)
{
    struct reach_file reach = { .is_format_1 = true };
    struct strings lines = text_split(arena, text, '\n');
    struct keep_list list = keep_list_parse(arena, REACH_FILE, text);
    struct traced_test test = { 0 }; /* without a key, the lines at hand are no test's reach */
    for (size_t i = 0; i <= list.entries.count; i++) {
        const struct keep_entry *entry = i < list.entries.count ? &list.entries.items[i] : NULL;
        if (entry && strchr(" \t", *lines.items[entry->line - 1])) {
            if (text_in_list("?|*", '|', entry->id))
                test.key = NULL;
            else
                LIST_PUSH(arena, &test.parts, part_of(arena, &reach, entry->id));
            continue;
        }
        ids_sort(&test.parts);
        if (test.key && test.parts.count)
            reach_add_test(arena, &reach, test);
        test = (struct traced_test){ .key = entry ? reach_test_key(arena, entry->id) : NULL,
                                     .file = NOT_FOUND };
    }
    return reach;
}
