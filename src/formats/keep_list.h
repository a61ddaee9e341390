/* keep_list.h: lists of test ids, one a line: keep lists, nightly.txt and attic.txt.
 *
 * Blank lines and lines that start with '#' are skipped, and spaces around an id are cut. An id
 * that would not survive that, or that holds a control character, is written as a JSON string. */
#ifndef KILLRATE_FORMATS_KEEP_LIST_H
#define KILLRATE_FORMATS_KEEP_LIST_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/matrix.h"

enum { KEEP_LIST_LIMIT_BYTES = 64 << 20 };

struct keep_entry {
    const char *id;
    /* Ids may hold " # ", so only a match tells an id from a comment after it. This is the id
     * without what may be such a comment, or NULL. */
    const char *uncommented;
    size_t line;
};

struct keep_list {
    const char *name;
    LIST_OF(struct keep_entry) entries;
};

/* `text` is decoded, and is changed in place. */
struct keep_list keep_list_parse(struct arena *arena, const char *name, char *text);
/* Takes any encoding that text_decode does. A list without ids is no error here. */
bool keep_list_read(struct arena *arena, const char *path, struct keep_list *list,
                    struct error *err);
/* The entry's test in `tests`, a map from ids; or NOT_FOUND. */
uint32_t keep_entry_find(const struct keep_entry *entry, const struct map *tests);
/* Fails on a list without ids. */
bool keep_list_check_filled(const struct keep_list *list, struct error *err);
/* The sorted places of its tests. Fails on an empty list, and on unknown ids, with the closest. */
bool keep_list_resolve(struct arena *arena, const struct keep_list *list,
                       const struct matrix *matrix, struct ids *tests, struct error *err);

/* Adds the line for `id`, which reads back as that id whatever it holds. */
void keep_list_add(struct buffer *text, const char *id);

#endif
