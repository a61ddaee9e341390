#include "runners/native/cargo_dependencies.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"
#include "runners/native/cargo_borrow.h"

const char *cargo_target_folder(const struct build *build)
{
    return path_join(build->arena, build->tree.build, "target");
}

void cargo_add_target_env(const struct build *build, struct strings *env)
{
    struct arena *arena = build->arena;
    strings_add(arena, env, arena_printf(arena, "CARGO_TARGET_DIR=%s", cargo_target_folder(build)),
                arena_printf(arena, "CARGO_BUILD_BUILD_DIR=%s", cargo_target_folder(build)),
                arena_printf(arena, "RUSTC_WRAPPER=%s/rustc.sh", build->adapter), NULL);
}

const char *cargo_kept_path(const struct build *build, const char *name)
{
    return project_path(build->arena, project_original(build->suite->project),
                        path_join(build->arena, PROJECT_CACHE "/cargo", name));
}

bool cargo_kept_make(const struct build *build)
{
    return file_replace(cargo_kept_path(build, ".gitignore"), "*\n", 2, &(struct error){ 0 });
}

/* A link to the clean build's target folder. */
static const char *offered_path(const struct build *build)
{
    return path_join(build->arena, build->adapter, "dependencies");
}

/* Negative if nothing is kept, or if another run is at it. */
static int lock_kept(const struct build *build)
{
    int lock = open(cargo_kept_path(build, ""), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    close(lock);
    return -1;
}

static bool copy_kept(const struct build *build)
{
    int lock = lock_kept(build);
    const char *kept = cargo_kept_path(build, "target");
    if (lock >= 0 && settings_flag(build->suite->settings, "fresh"))
        folder_remove(kept);
    bool copied = lock >= 0 && file_is_folder(kept) &&
                  copy_verbatim(kept, cargo_target_folder(build), &(struct error){ 0 });
    if (lock >= 0)
        close(lock);
    return copied;
}

static bool borrow_offered(const struct build *build)
{
    const char *offered = path_real(build->arena, offered_path(build));
    return offered && cargo_borrow(build->arena, offered, cargo_target_folder(build));
}

static enum cargo_source fill_target(struct build *build, const char *target)
{
    if (build->catalog ? borrow_offered(build) : copy_kept(build))
        return CARGO_FROM_OUR_BUILD;
    folder_remove(target);
    if (!build->catalog && cargo_borrow_from_user(build, target))
        return CARGO_FROM_USER;
    folder_remove(target);
    return CARGO_FROM_NOTHING;
}

enum cargo_source cargo_dependencies_take(struct build *build)
{
    const char *target = cargo_target_folder(build);
    enum cargo_source source =
        file_exists(target) ? CARGO_FROM_NOTHING : fill_target(build, target);
    for (struct walk walk = { .top = build->tree.top }; source && walk_next(&walk);)
        if (S_ISREG(walk.info->st_mode))
            utimensat(AT_FDCWD, walk.path, NULL, AT_SYMLINK_NOFOLLOW);
    return source;
}

/* It only saves time, so a project that cannot be written does without. A stop at any point leaves
 * a whole target folder or none. */
static void keep(const struct build *build)
{
    struct error ignored;
    const char *kept = cargo_kept_path(build, "target"),
               *partial = cargo_kept_path(build, "partial");
    int lock = cargo_kept_make(build) ? lock_kept(build) : -1;
    if (lock < 0)
        return;
    folder_remove(partial);
    if (rename(kept, partial) == 0)
        folder_remove(partial);
    if (!copy_verbatim(cargo_target_folder(build), partial, &ignored) ||
        !cargo_borrow_end(build->arena, partial) || rename(partial, kept) != 0)
        folder_remove(partial);
    close(lock);
}

bool cargo_dependencies_offer(const struct build *build, bool are_new, struct error *err)
{
    if (are_new)
        keep(build);
    return build_link(cargo_target_folder(build), offered_path(build), err);
}
