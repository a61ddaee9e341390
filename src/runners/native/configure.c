#include "runners/native/configure.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"
#include "syntax/language.h"

/* In a build folder: the hashes of the inputs that it was configured with. */
#define STAMP "killrate-configured"

static void find_copies(const struct build *build, struct configure_inputs *inputs)
{
    struct arena *arena = build->arena;
    for (struct walk walk = { .top = build->tree.build }; inputs->read.count && walk_next(&walk);)
        for (size_t i = 0; S_ISREG(walk.info->st_mode) && i < inputs->read.count; i++) {
            const char *source = inputs->read.items[i];
            if (text_equal(path_name(source), walk.name) &&
                file_hash(walk.path) == file_hash(path_join(arena, build->tree.root, source)))
                LIST_PUSH(arena, &inputs->copies,
                          (struct configure_copy){ arena_strdup(arena, walk.below), source });
        }
}

bool configure_first(const struct toolchain *toolchain, struct build *build,
                     const struct workspace *workspace, struct configure_inputs *inputs,
                     struct error *err)
{
    if (!toolchain->configure)
        return true;
    const struct matrix *matrix = build->suite->matrix;
    struct watch opens = workspace_watch_opens(build->arena, workspace);
    struct strings opened = { 0 };
    bool ok = toolchain->configure(build, err);
    bool known = watch_take_files(build->arena, &opens, &opened);
    watch_close(&opens);
    for (size_t f = 0; f < matrix->files.count; f++) {
        const struct source_file *file = &matrix->files.items[f];
        /* A file that a mutant edits has its content at hand. */
        if ((file->content.data || language_of(file->path, NULL)) &&
            (!known || strings_contain(opened, file->path)))
            LIST_PUSH(build->arena, &inputs->read, file->path);
    }
    find_copies(build, inputs);
    return ok;
}

bool configure_if_changed(const struct toolchain *toolchain, struct build *build,
                          const struct configure_inputs *inputs, struct error *err)
{
    struct arena *arena = build->arena;
    const char *folder = build->tree.build, *stamp = path_join(arena, folder, STAMP);
    size_t size = inputs->read.count * sizeof(uint64_t);
    uint64_t *hashes = ARENA_ARRAY(arena, uint64_t, inputs->read.count);
    for (size_t i = 0; i < inputs->read.count; i++)
        hashes[i] = file_hash(path_join(arena, build->tree.root, inputs->read.items[i]));
    if (!size || file_hash(stamp) == file_hash_of((struct bytes){ (const char *)hashes, size }))
        return true;
    /* CMake compares times to the second when it copies, and gives the copy such a time. */
    for (size_t i = 0; i < inputs->copies.count; i++)
        unlink(path_join(arena, folder, inputs->copies.items[i].path));
    unlink(stamp);
    if (!toolchain->configure(build, err))
        return false;
    for (size_t i = 0; i < inputs->copies.count; i++)
        utimensat(AT_FDCWD, path_join(arena, folder, inputs->copies.items[i].path), NULL, 0);
    return build->failed || file_write(stamp, hashes, size, err);
}

const char *configure_source_of(const struct configure_inputs *inputs, const struct build *build,
                                const char *path)
{
    struct arena *arena = build->arena;
    const char *full = path_normalize(arena, path_join(arena, build->tree.build, path));
    for (size_t i = 0; i < inputs->copies.count; i++)
        if (text_equal(path_below(build->tree.build, full), inputs->copies.items[i].path))
            return inputs->copies.items[i].source;
    return NULL;
}
