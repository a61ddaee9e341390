#include "runners/native/cargo_user_target.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum { HASH_DIGITS = 16 };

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
    const char *answer;
    if (!build_query(
            build,
            build_launch(build, "cargo", "metadata", "--no-deps", "--format-version=1", NULL),
            "cargo metadata", &answer, &(struct error){ 0 }))
        return NULL;
    json_t *metadata = json_loads(answer, 0, NULL);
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

/* rustc.sh removes such a link before its package is compiled again. */
static bool link_libraries(struct arena *arena, const char *from, const char *to, struct error *err)
{
    struct strings names;
    bool ok = folder_list(arena, from, &names, err) && folder_make(to, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i], *ending = strrchr(name, '.');
        if (text_starts_with(name, "lib") && hash_in(arena, name) && ending &&
            text_in_list(".rlib|.rmeta|.so", '|', ending))
            ok = build_link(path_join(arena, from, name), path_join(arena, to, name), err);
    }
    return ok;
}

bool cargo_user_target_take(struct build *build, const char *target)
{
    struct arena *arena = build->arena;
    struct error ignored;
    const char *users = find_folder(build),
               *profile = path_join(arena, target, profile_folder(build));
    bool ok = users && folder_make(profile, &ignored);
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++) {
        const char *from =
            arena_printf(arena, "%s/%s/%s/", users, profile_folder(build), parts[i].name);
        const char *to = path_join(arena, profile, parts[i].name);
        ok = file_is_folder(from) && (parts[i].is_linked ? link_libraries(arena, from, to, &ignored)
                                                         : copy_verbatim(from, to, &ignored));
    }
    return ok;
}

void cargo_user_target_prune(const struct build *build, const char *target, const char *messages)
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
