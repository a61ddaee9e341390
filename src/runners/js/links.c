#include "runners/js/links.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define MODULES "node_modules"
#define CACHES ".cache|.vite|.vite-temp|.vitest|.vitest-cache|.tmp"

struct mirror {
    struct arena *arena;
    const char *top, *copy; /* the user's tree, and the worker's */
};

static const char *target_for(const struct mirror *mirror, const char *path)
{
    const char *real = path_real(mirror->arena, path);
    const char *inside = real ? path_below(mirror->top, real) : NULL;
    return inside && !path_matches(MODULES, inside) ? path_join(mirror->arena, mirror->copy, inside)
                                                    : path;
}

static bool mirror_folder(const struct mirror *mirror, const char *from, const char *to,
                          struct error *err)
{
    struct strings names;
    unlink(to);
    bool ok = folder_make(to, err) && folder_list(mirror->arena, from, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i];
        const char *theirs = path_join(mirror->arena, from, name);
        const char *ours = path_join(mirror->arena, to, name);
        if ((*name == '@' || text_equal(name, ".bin")) && file_is_folder(theirs))
            ok = mirror_folder(mirror, theirs, ours, err);
        else if (!text_in_list(CACHES, '|', name))
            ok = symlink(target_for(mirror, theirs), ours) == 0 ||
                 FAIL_SYSTEM(err, "cannot make '%s'", ours);
    }
    return ok;
}

static bool mirror_below(const struct mirror *mirror, const char *folder, struct error *err)
{
    struct arena *arena = mirror->arena;
    struct strings names;
    bool ok = folder_list(arena, path_join(arena, mirror->copy, folder), &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        const char *ours = path_join(arena, mirror->copy, path);
        struct stat info;
        if (lstat(ours, &info) != 0)
            continue;
        if (S_ISLNK(info.st_mode) && text_equal(names.items[i], MODULES) && file_is_folder(ours))
            ok = mirror_folder(mirror, path_join(arena, mirror->top, path), ours, err);
        else if (S_ISDIR(info.st_mode) && !text_equal(names.items[i], ".git"))
            ok = mirror_below(mirror, path, err);
    }
    return ok;
}

/* A package of a workspace that is not in git has its dependencies above what was copied. */
static bool mirror_above(const struct mirror *mirror, struct error *err)
{
    struct arena *arena = mirror->arena;
    for (const char *folder = mirror->top; !text_equal(folder, "/");) {
        folder = path_folder(arena, folder);
        const char *theirs = path_join(arena, folder, MODULES);
        if (file_is_folder(theirs))
            return mirror_folder(mirror, theirs,
                                 path_join(arena, path_folder(arena, mirror->copy), MODULES), err);
    }
    return true;
}

bool links_rebuild(const struct project *project, struct workspace *workspace, struct error *err)
{
    struct mirror mirror = { arena_new(), project->top, workspace->top };
    bool ok = mirror_below(&mirror, "", err) && mirror_above(&mirror, err) &&
              workspace_keep(workspace, err);
    arena_free(mirror.arena);
    return ok;
}
