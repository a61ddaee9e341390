#include "workspace/build_mirror.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"
#include "workspace/temp_root.h"

#define BUILD_ONLY "CMakeFiles|Testing|.ninja_*|*.ninja|*.o"

static bool copy_entry(struct build_mirror *mirror, struct walk *walk, struct error *err)
{
    const char *from = walk->path, *to = path_join(mirror->arena, mirror->path, walk->below);
    mode_t mode = walk->info->st_mode;
    bool is_fetched = text_equal(walk->name, "_deps"); /* what FetchContent brought */
    if (is_fetched || (walk->depth && path_matches(BUILD_ONLY, walk->name))) {
        walk_skip(walk);
        return !is_fetched || walk->revisited || build_link(from, to, err);
    }
    if (walk->revisited) {
        watch_add(mirror->arena, &mirror->changes, to, "");
        errno = walk->unread;
        return !errno || FAIL_SYSTEM(err, "cannot read the folder '%s'", from);
    }
    if (S_ISDIR(mode))
        return folder_make(to, err);
    bool shared = S_ISREG(mode) && (mode & S_IXUSR || path_matches("*.a|*.so|*.so.*", walk->name));
    return (shared && link(from, to) == 0) || copy_verbatim(from, to, err);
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
    struct walk walk = { .top = build, .revisits = true };
    bool ok = true;
    while (ok && walk_next(&walk))
        ok = copy_entry(mirror, &walk, err);
    walk_close(&walk);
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
