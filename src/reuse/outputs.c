/* One hash a line, the newest first. */
#include "reuse/outputs.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "store/store.h"

enum { REMEMBERED_FILES = 100, LINE_SIZE = 17 };

static const char *path_of(struct arena *arena, const char *store)
{
    return arena_printf(arena, "%s" STORE_OUTPUTS, store);
}

static const char *line_of(struct arena *arena, uint64_t hash)
{
    return arena_printf(arena, "%016" PRIx64 "\n", hash);
}

static const char *read_lines(struct arena *arena, const char *store)
{
    struct bytes lines;
    return file_read(arena, path_of(arena, store), &lines, &(struct error){ 0 }) ? lines.data : "";
}

bool outputs_write(const char *store, const char *path, const char *content, size_t size,
                   struct error *err)
{
    if (!file_replace(path, content, size, err))
        return false;
    struct arena *arena = arena_new();
    const char *lines = arena_printf(arena, "%s%.*s", line_of(arena, file_hash(path)),
                                     REMEMBERED_FILES * LINE_SIZE, read_lines(arena, store));
    /* Beside a store that is read-only, no run can reuse anything either. */
    file_replace(path_of(arena, store), lines, strlen(lines), &(struct error){ 0 });
    arena_free(arena);
    return true;
}

bool outputs_include(const char *store, uint64_t hash)
{
    struct arena *arena = arena_new();
    bool found = strstr(read_lines(arena, store), line_of(arena, hash)) != NULL;
    arena_free(arena);
    return found;
}
