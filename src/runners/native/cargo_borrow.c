#include "runners/native/cargo_borrow.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"
#include "runners/native/cargo_targets.h"

/* Where cargo keeps what it has asked rustc about itself. */
#define COMPILER_NOTES ".rustc_info.json"

enum { HASH_DIGITS = 16, PROFILE_DEPTH = 2 };

/* What a profile's folder holds of each compiled package. */
static const struct {
    const char *name;
    bool is_linked;
} parts[] = { { ".fingerprint", false }, { "build", false }, { "deps", true } };

static const char *profile_folder(const struct build *build)
{
    return build_has_argument(build, "--release|-r") ? "release" : "debug";
}

/* Cargo is asked in the tree, so a folder within that stands for the user's. */
static const char *find_folder(struct build *build)
{
    json_t *metadata = cargo_metadata(build);
    const json_t *named = json_object_get(metadata, "build_directory");
    const char *folder = arena_strdup(
        build->arena,
        json_string_value(named ? named : json_object_get(metadata, "target_directory")));
    json_decref(metadata);
    const char *inside = folder ? path_below(build->tree.top, folder) : NULL;
    return inside ? path_join(build->arena, project_original(build->suite->project)->top, inside)
                  : folder;
}

/* As in "libserde-0123456789abcdef.rlib"; NULL if it has none. */
static const char *hash_in(struct arena *arena, const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && strspn(dash + 1, "0123456789abcdef") == HASH_DIGITS
               ? arena_copy(arena, dash, 1 + HASH_DIGITS)
               : NULL;
}

static bool is_library(struct arena *arena, const char *name)
{
    return path_matches("lib*.rlib|lib*.rmeta|lib*.so", name) && hash_in(arena, name);
}

/* rustc.sh removes such a link before its package is compiled again. */
static bool link_libraries(struct arena *arena, const char *from, const char *to, struct error *err)
{
    struct strings names;
    bool ok = folder_list(arena, from, &names, err) && folder_make(to, err);
    for (size_t i = 0; ok && i < names.count; i++)
        if (is_library(arena, names.items[i]))
            ok = build_link(path_join(arena, from, names.items[i]),
                            path_join(arena, to, names.items[i]), err);
    return ok;
}

static bool borrow_profile(struct arena *arena, const char *from, const char *to)
{
    struct error ignored;
    bool ok = folder_make(to, &ignored);
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++) {
        const char *theirs = arena_printf(arena, "%s/%s/", from, parts[i].name);
        const char *ours = path_join(arena, to, parts[i].name);
        ok = file_is_folder(theirs) &&
             (parts[i].is_linked ? link_libraries(arena, theirs, ours, &ignored)
                                 : copy_verbatim(theirs, ours, &ignored));
    }
    return ok;
}

/* With --target, some profiles lie in a folder that is named after the platform. */
bool cargo_borrow(struct arena *arena, const char *from, const char *target)
{
    struct walk walk = { .top = from };
    bool ok = true;
    while (ok && walk_next(&walk)) {
        bool is_profile = file_is_folder(path_join(arena, walk.path, parts->name));
        if (is_profile)
            ok = borrow_profile(arena, walk.path, path_join(arena, target, walk.below));
        if (is_profile || walk.depth == PROFILE_DEPTH)
            walk_skip(&walk);
    }
    walk_close(&walk);
    return ok && copy_verbatim(path_join(arena, from, COMPILER_NOTES),
                               path_join(arena, target, COMPILER_NOTES), &(struct error){ 0 });
}

bool cargo_borrow_from_user(struct build *build, const char *target)
{
    struct arena *arena = build->arena;
    const char *users = find_folder(build), *profile = profile_folder(build);
    return users && borrow_profile(arena, path_join(arena, users, profile),
                                   path_join(arena, target, profile));
}

void cargo_borrow_prune(const struct build *build, const char *target, const char *messages)
{
    struct arena *arena = build->arena;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *folder =
            arena_printf(arena, "%s/%s/%s", target, profile_folder(build), parts[i].name);
        struct strings names = { 0 };
        folder_list(arena, folder, &names, &(struct error){ 0 });
        for (size_t k = 0; k < names.count; k++) {
            const char *hash = hash_in(arena, names.items[k]);
            if (hash && !strstr(messages, hash))
                folder_remove(path_join(arena, folder, names.items[k]));
        }
    }
}

bool cargo_borrow_end(struct arena *arena, const char *target)
{
    struct walk walk = { .top = target };
    bool ok = true;
    while (ok && walk_next(&walk)) {
        if (!S_ISLNK(walk.info->st_mode) || !is_library(arena, walk.name))
            continue;
        const char *borrowed = path_real(arena, walk.path);
        ok = unlink(walk.path) == 0 && borrowed &&
             copy_verbatim(borrowed, walk.path, &(struct error){ 0 });
    }
    walk_close(&walk);
    return ok;
}
