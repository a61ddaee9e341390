#include "runners/native/cargo_dependencies.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"

const char *cargo_target_folder(const struct build *build)
{
    return path_join(build->arena, build->tree.build, "target");
}

static const char *kept_path(const struct build *build, const char *name)
{
    return project_path(build->arena, build->suite->project,
                        path_join(build->arena, PROJECT_CACHE "/cargo", name));
}

/* A link to the clean build's target folder. */
static const char *offered_path(const struct build *build)
{
    return path_join(build->arena, build->adapter, "dependencies");
}

/* Negative if nothing is kept, or if another run is at it. */
static int lock_kept(const struct build *build)
{
    int lock = open(kept_path(build, ""), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    close(lock);
    return -1;
}

static bool copy_kept(const struct build *build)
{
    int lock = settings_flag(build->suite->settings, "fresh") ? -1 : lock_kept(build);
    const char *kept = kept_path(build, "target");
    bool copied = lock >= 0 && file_is_folder(kept) &&
                  copy_verbatim(kept, cargo_target_folder(build), &(struct error){ 0 });
    if (lock >= 0)
        close(lock);
    return copied;
}

static bool copy_offered(const struct build *build)
{
    const char *offered = path_real(build->arena, offered_path(build));
    return offered && copy_verbatim(offered, cargo_target_folder(build), &(struct error){ 0 });
}

bool cargo_dependencies_take(const struct build *build)
{
    const char *target = cargo_target_folder(build);
    if (file_exists(target))
        return false;
    if (!(build->catalog ? copy_offered(build) : copy_kept(build))) {
        folder_remove(target);
        return false;
    }
    for (struct walk walk = { .top = build->tree.top }; walk_next(&walk);)
        if (S_ISREG(walk.info->st_mode))
            utimensat(AT_FDCWD, walk.path, NULL, AT_SYMLINK_NOFOLLOW);
    return true;
}

/* It only saves time, so a project that cannot be written does without. A stop at any point leaves
 * a whole target folder or none. */
static void keep(const struct build *build)
{
    struct error ignored;
    const char *kept = kept_path(build, "target"), *partial = kept_path(build, "partial");
    int lock =
        file_replace(kept_path(build, ".gitignore"), "*\n", 2, &ignored) ? lock_kept(build) : -1;
    if (lock < 0)
        return;
    folder_remove(partial);
    if (rename(kept, partial) == 0)
        folder_remove(partial);
    if (!copy_verbatim(cargo_target_folder(build), partial, &ignored) || rename(partial, kept) != 0)
        folder_remove(partial);
    close(lock);
}

bool cargo_dependencies_offer(const struct build *build, bool are_new, struct error *err)
{
    if (are_new)
        keep(build);
    return build_link(cargo_target_folder(build), offered_path(build), err);
}
