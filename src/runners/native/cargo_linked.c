#include "runners/native/cargo_linked.h"

#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/execution.h"

struct package {
    const json_t *dependencies;
    struct ids files;   /* its Rust files in the matrix */
    bool looks_outward; /* it may hold a file of another package */
};

struct packages {
    LIST_OF(struct package) all;
    struct map folders;
};

/* As in #[path = "../../other/src/shared.rs"]. */
static bool names_code_above(const char *path)
{
    struct arena *arena = arena_new();
    struct bytes content;
    bool names = !file_read(arena, path, &content, &(struct error){ 0 });
    struct strings lines = text_split(arena, names ? "" : content.data, '\n');
    for (size_t i = 0; i < lines.count; i++)
        names |= strstr(lines.items[i], "../") && strstr(lines.items[i], ".rs\"");
    arena_free(arena);
    return names;
}

static void assign_files(const struct build *build, struct packages *packages)
{
    struct arena *arena = build->arena;
    const struct matrix *matrix = build->suite->matrix;
    for (uint32_t f = 0; f < matrix->files.count; f++) {
        if (!text_ends_with(matrix->files.items[f].path, ".rs"))
            continue;
        const char *path = path_join(arena, build->tree.root, matrix->files.items[f].path);
        const char *folder = path_folder(arena, path);
        while (path_below(build->tree.top, folder) &&
               !file_exists(path_join(arena, folder, "Cargo.toml")))
            folder = path_folder(arena, folder);
        uint32_t place = map_get(&packages->folders, folder);
        if (place >= packages->all.count)
            continue;
        LIST_PUSH(arena, &packages->all.items[place].files, f);
        packages->all.items[place].looks_outward |= names_code_above(path);
    }
}

/* Adds a package and all that it depends on. False if that may be any. */
static bool add_linked(const struct packages *packages, uint32_t place, bool is_tested,
                       struct bitset linked)
{
    if (place >= packages->all.count || packages->all.items[place].looks_outward)
        return false;
    if (bitset_has(linked, place))
        return true;
    bitset_add(linked, place);
    const json_t *dependencies = packages->all.items[place].dependencies;
    bool known = true;
    for (size_t i = 0; known && i < json_array_size(dependencies); i++) {
        const json_t *dependency = json_array_get(dependencies, i);
        const char *folder = json_string_value(json_object_get(dependency, "path"));
        if (folder && (is_tested ||
                       !text_equal(json_string_value(json_object_get(dependency, "kind")), "dev")))
            known = add_linked(packages, map_get(&packages->folders, folder), false, linked);
    }
    return known;
}

static void add_unlinked(struct catalog *catalog, const struct packages *packages,
                         struct program *program)
{
    struct bitset linked = bitset_new(catalog->arena, packages->all.count);
    if (!add_linked(packages, map_get(&packages->folders, program->folder), true, linked))
        return;
    for (size_t p = 0; p < packages->all.count; p++)
        for (size_t i = 0; !bitset_has(linked, p) && i < packages->all.items[p].files.count; i++)
            LIST_PUSH(catalog->arena, &program->unlinked, packages->all.items[p].files.items[i]);
    ids_sort(&program->unlinked);
}

bool cargo_add_unlinked(struct build *build, struct catalog *catalog, struct error *err)
{
    struct arena *arena = build->arena;
    const char *manifest = path_join(arena, build->base, "Cargo.toml"), *answer;
    /* With a patch, a crate from a registry may depend on one of the workspace. */
    if (!program_file_holds(manifest, "[workspace") || program_file_holds(manifest, "[patch") ||
        program_file_holds(manifest, "[replace"))
        return true;
    if (!build_query(
            build,
            build_launch(build, "cargo", "metadata", "--no-deps", "--format-version=1", NULL),
            "cargo metadata", &answer, err))
        return false;
    json_t *metadata = json_loads(answer, 0, NULL);
    const json_t *listed = json_object_get(metadata, "packages");
    struct packages packages = { 0 };
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *package = json_array_get(listed, i);
        const char *folder =
            path_folder(arena, json_string_value(json_object_get(package, "manifest_path")));
        map_put(arena, &packages.folders, folder, (uint32_t)i);
        LIST_PUSH(arena, &packages.all,
                  (struct package){ .dependencies = json_object_get(package, "dependencies") });
    }
    assign_files(build, &packages);
    for (size_t p = 0; p < catalog->programs.count; p++)
        add_unlinked(catalog, &packages, &catalog->programs.items[p]);
    json_decref(metadata);
    return true;
}
