#include "workspace/temp_root.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/git.h"
#include "base/interrupt.h"
#include "base/walk.h"

/* A folder with no lock file is one that another run has only just made, unless it is this old. */
enum { UNLOCKED_GRACE_S = 60 };

static void sweep_leftovers(struct arena *arena, const char *parent, const char *prefix)
{
    struct strings names;
    struct error ignored;
    folder_list(arena, parent, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, parent, names.items[i]);
        struct stat info;
        if (!text_starts_with(names.items[i], prefix) || lstat(path, &info) != 0 ||
            !S_ISDIR(info.st_mode) || info.st_uid != getuid())
            continue;
        int lock = open(path_join(arena, path, "lock"), O_RDWR | O_CLOEXEC);
        if (lock >= 0 ? flock(lock, LOCK_EX | LOCK_NB) == 0
                      : time(NULL) - info.st_mtime > UNLOCKED_GRACE_S)
            folder_remove(path);
        if (lock >= 0)
            close(lock);
    }
}

/* `name` is tried first, and may be NULL. */
static bool open_named(struct arena *arena, const struct project *project, const char *name,
                       struct temp_root *temp_root, struct error *err)
{
    const char *const places[] = { getenv("TMPDIR"), "/tmp", "/var/tmp" }, *parent = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !parent; i++) {
        parent = places[i] ? path_real(arena, places[i]) : NULL;
        parent = parent && !path_below(project->top, parent) ? parent : NULL;
    }
    if (!parent) {
        error_set(err, ERROR_INPUT, "found no temporary folder outside '%s'", project->top);
        return FAIL_HINT(err, "set TMPDIR to one");
    }
    const char *prefix = arena_printf(arena, "killrate-%u-", (unsigned)getuid());
    sweep_leftovers(arena, parent, prefix);
    char *path = arena_printf(arena, "%s/%s%s", parent, prefix, name ? name : "");
    if ((!name || mkdir(path, S_IRWXU) != 0) &&
        !mkdtemp(path = arena_printf(arena, "%s/%sXXXXXX", parent, prefix)))
        return FAIL_SYSTEM(err, "cannot make a folder in '%s'", parent);
    /* The lock gets its name only once it is held, or another run's sweep could take it. */
    const char *draft = path_join(arena, path, "lock.new");
    *temp_root = (struct temp_root){ .project = project,
                                     .path = path,
                                     .lock = open(draft, O_RDWR | O_CREAT | O_CLOEXEC, 0600) };
    return (temp_root->lock >= 0 && flock(temp_root->lock, LOCK_EX) == 0 &&
            rename(draft, path_join(arena, path, "lock")) == 0) ||
           FAIL_SYSTEM(err, "cannot lock '%s'", path);
}

bool temp_root_open(struct arena *arena, const struct project *project, struct temp_root *temp_root,
                    struct error *err)
{
    return open_named(arena, project, NULL, temp_root, err);
}

bool temp_root_open_as_before(struct arena *arena, const struct project *project,
                              struct temp_root *temp_root, struct error *err)
{
    const char *name = arena_printf(arena, "%08x", (uint32_t)hash_text(project->root, 0));
    return open_named(arena, project, name, temp_root, err);
}

void temp_root_close(struct temp_root *temp_root)
{
    if (!temp_root->path)
        return;
    folder_remove(temp_root->path);
    if (temp_root->lock >= 0)
        close(temp_root->lock);
    temp_root->path = NULL;
}

static bool copy_file(const char *from, const char *to, const struct stat *info, struct error *err)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0 && (errno == EACCES || errno == ENOENT))
        return true; /* the tests could not have read it either */
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, info->st_mode & 0777);
    ssize_t moved = out < 0 ? -1 : 1;
    while (moved > 0)
        moved = copy_file_range(in, NULL, out, NULL, INT_MAX, 0);
    if (out >= 0 && moved < 0 && errno != ENOSPC)
        while ((moved = sendfile(out, in, NULL, INT_MAX)) > 0)
            continue;
    bool ok =
        (moved == 0 && futimens(out, (struct timespec[]){ info->st_atim, info->st_mtim }) == 0) ||
        FAIL_SYSTEM(err, "cannot copy '%s' to '%s'", from, to);
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    return ok;
}

/* What a link in the user's tree at `top` must say in a copy. */
static const char *retarget(struct arena *arena, const char *top, const char *link,
                            const char *target)
{
    const char *folder = path_folder(arena, link);
    const char *full = path_normalize(arena, path_join(arena, folder, target));
    if (*target != '/' && path_below(top, full))
        return target;
    const char *real = path_below(top, full) ? full : path_real(arena, link);
    if (!real || !path_below(top, real))
        return full;
    const char *relative = path_relative(arena, folder, real);
    return *relative ? relative : ".";
}

/* With `top`, the entry is in the user's tree and is filtered; without, it is copied as it is. */
static bool copy_entry(struct arena *arena, const char *top, struct walk *walk, const char *to,
                       struct error *err)
{
    const char *from = walk->path;
    mode_t mode = walk->info->st_mode;
    if (walk->revisited) {
        errno = walk->unread;
        /* What we may not read, the tests could not have read either. */
        return !errno || errno == EACCES || errno == ENOENT ||
               FAIL_SYSTEM(err, "cannot read the folder '%s'", from);
    }
    enum folder_role role = !top || !walk->depth             ? FOLDER_OWN
                            : text_equal(walk->name, ".git") ? FOLDER_DISPOSABLE
                            : S_ISDIR(mode)                  ? project_folder_role(from)
                                                             : FOLDER_OWN;
    char written[PATH_MAX] = "";
    const char *target = from;
    if (role != FOLDER_OWN)
        walk_skip(walk);
    else if (S_ISREG(mode))
        return copy_file(from, to, walk->info, err);
    else if (S_ISDIR(mode))
        return interrupt_check(err) && folder_make(to, err);
    else if (S_ISLNK(mode) && readlink(from, written, sizeof written - 1) > 0)
        target = top ? retarget(arena, top, from, written) : written;
    else
        return true;
    return role == FOLDER_DISPOSABLE || symlink(target, to) == 0 ||
           FAIL_SYSTEM(err, "cannot make '%s'", to);
}

static bool copy_tree(const char *top, const char *from, const char *to, struct error *err)
{
    struct arena *arena = arena_new();
    struct walk walk = { .top = from, .revisits = true };
    bool ok = true;
    for (; ok && walk_next(&walk); arena_reset(arena))
        ok = copy_entry(arena, top, &walk, path_join(arena, to, walk.below), err);
    walk_close(&walk);
    arena_free(arena);
    return ok;
}

bool copy_verbatim(const char *from, const char *to, struct error *err)
{
    return copy_tree(NULL, from, to, err);
}

/* Tests and builds may ask git about the project. They get its refs and index to change as they
 * like, and read its objects in place. */
static bool copy_git(struct arena *arena, const char *top, const char *copy, struct error *err)
{
    struct bytes answer;
    struct error ignored;
    if (!git_run(arena, top, &answer, &ignored, "rev-parse", "--git-dir", "--git-common-dir", NULL))
        return true;
    struct strings folders = text_split(arena, answer.data, '\n');
    if (folders.count < 2)
        return true;
    const char *own = path_join(arena, top, folders.items[0]),
               *git = path_join(arena, copy, ".git");
    const char *common = path_join(arena, top, folders.items[1]);
    const char *objects = arena_printf(arena, "%s/objects\n", common);
    bool ok = file_replace(path_join(arena, git, "objects/info/alternates"), objects,
                           strlen(objects), err);
    const char *const parts[][2] = { { own, "HEAD" },
                                     { own, "index" },
                                     { common, "refs" },
                                     { common, "packed-refs" },
                                     { common, "shallow" } };
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++)
        ok = copy_verbatim(path_join(arena, parts[i][0], parts[i][1]),
                           path_join(arena, git, parts[i][1]), err);
    return ok;
}

bool temp_root_copy_project(struct arena *arena, struct temp_root *temp_root, struct error *err)
{
    const char *top = temp_root->project->top;
    temp_root->pristine = path_join(arena, temp_root->path, "pristine");
    return copy_tree(top, top, temp_root->pristine, err) &&
           (!temp_root->project->in_git || copy_git(arena, top, temp_root->pristine, err));
}
