#include "workspace/build_mirror.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "workspace/temp_root.h"

#define BUILD_ONLY "CMakeFiles|Testing|.ninja_*|*.ninja|*.o"

static bool copy_entry(struct build_mirror *mirror, const char *from, const char *to,
                       struct error *err)
{
    struct arena *arena = mirror->arena;
    struct stat info;
    if (lstat(from, &info) != 0)
        return true;
    if (text_equal(path_name(from), "_deps")) /* what FetchContent brought */
        return build_link(from, to, err);
    if (!S_ISDIR(info.st_mode)) {
        bool shared = S_ISREG(info.st_mode) &&
                      (info.st_mode & S_IXUSR || path_matches("*.a|*.so|*.so.*", path_name(from)));
        return (shared && link(from, to) == 0) || copy_verbatim(from, to, err);
    }
    struct strings names;
    bool ok = folder_make(to, err) && folder_list(arena, from, &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = path_matches(BUILD_ONLY, names.items[i]) ||
             copy_entry(mirror, path_join(arena, from, names.items[i]),
                        path_join(arena, to, names.items[i]), err);
    watch_add(arena, &mirror->changes, to, "");
    return ok;
}

bool build_mirror_show(struct build_mirror *mirror, const char *build, struct error *err)
{
    if (!mirror->arena) {
        mirror->arena = arena_new();
        mirror->changes = watch_open(WATCH_CHANGES);
    }
    if (!watch_take(&mirror->changes) && text_equal(mirror->shown, build))
        return true;
    /* The watch stays open, since closing one takes the kernel milliseconds. */
    arena_reset(mirror->arena);
    mirror->changes = (struct watch){ .fd = mirror->changes.fd,
                                      .kind = WATCH_CHANGES,
                                      .blind = mirror->changes.blind };
    folder_remove(mirror->path);
    bool ok = copy_entry(mirror, build, mirror->path, err);
    watch_take(&mirror->changes);
    mirror->shown = ok ? build : NULL;
    return ok;
}

void build_mirror_close(struct build_mirror *mirror)
{
    if (!mirror->arena)
        return;
    watch_close(&mirror->changes);
    arena_free(mirror->arena);
    mirror->arena = NULL;
}

bool build_link(const char *program, const char *link, struct error *err)
{
    unlink(link);
    return symlink(program, link) == 0 || FAIL_SYSTEM(err, "cannot make '%s'", link);
}
