#include "base/embedded.h"

#include <assert.h>

#include "base/file.h"

struct bytes embedded_get(const char *path)
{
    const struct embedded_file *file = embedded_files;
    while (file->path && !text_equal(file->path, path))
        file++;
    assert(file->path);
    return file->content;
}

bool embedded_unpack(const char *from, const char *to, struct error *err)
{
    struct arena *arena = arena_new();
    bool ok = true;
    for (const struct embedded_file *file = embedded_files; ok && file->path; file++) {
        const char *name = path_below(from, file->path);
        if (name)
            ok = file_replace(path_join(arena, to, name), file->content.data, file->content.size,
                              err);
    }
    arena_free(arena);
    return ok;
}
