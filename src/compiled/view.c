#include "compiled/view.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "compiled/toolchain.h"
#include "engine/scratch.h"

#define BUILD_ONLY "CMakeFiles|Testing|.ninja_*|*.ninja|*.o"

static bool mirror(struct view *view, const char *from, const char *to, struct error *err)
{
    struct arena *arena = view->arena;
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
             mirror(view, path_join(arena, from, names.items[i]),
                    path_join(arena, to, names.items[i]), err);
    watch_add(arena, &view->changes, to, "");
    return ok;
}

bool view_show(struct view *view, const char *build, struct error *err)
{
    if (!view->arena) {
        view->arena = arena_new();
        view->changes = watch_open(WATCH_CHANGES);
    }
    if (!watch_take(&view->changes) && text_equal(view->shown, build))
        return true;
    /* The watch stays open, since closing one takes the kernel milliseconds. */
    arena_reset(view->arena);
    view->changes = (struct watch){ .fd = view->changes.fd,
                                    .kind = WATCH_CHANGES,
                                    .blind = view->changes.blind };
    folder_remove(view->path);
    bool ok = mirror(view, build, view->path, err);
    watch_take(&view->changes);
    view->shown = ok ? build : NULL;
    return ok;
}

void view_close(struct view *view)
{
    if (!view->arena)
        return;
    watch_close(&view->changes);
    arena_free(view->arena);
    view->arena = NULL;
}
