#include "runners/native/go_linked.h"

#include "base/file.h"
#include "runners/native/execution.h"
#include "runners/native/go_arguments.h"

#define FORMAT                                                                                     \
    "{{if not .Standard}}{{.ImportPath}}\t{{.Dir}}\t{{join .Imports \",\"}}\t"                     \
    "{{if eq .Name \"main\"}}{{join .Deps \",\"}}{{end}}{{end}}"

enum { FIELD_IMPORT, FIELD_FOLDER, FIELD_IMPORTS, FIELD_DEPENDENCIES, FIELD_COUNT };

/* With these, a test can depend on code that it does not import. Most large libraries import one,
 * so only the project's own packages count; a trace shows what a test runs by way of a library. */
static const char *const outward_imports[] = { "os/exec", "plugin", "go/parser", "go/build",
                                               "go/importer" };

struct package {
    const char *folder; /* from the root; NULL if it lies elsewhere */
    const char *dependencies;
    bool looks_outward;
};

struct packages {
    LIST_OF(struct package) all;
    struct map places;
};

static void read_package(const struct build *build, const char *line, struct packages *packages)
{
    struct arena *arena = build->arena;
    struct strings fields = text_split(arena, line, '\t');
    if (fields.count != FIELD_COUNT)
        return;
    const char *real = path_real(arena, fields.items[FIELD_FOLDER]);
    struct package package = { real ? path_below(build->tree.root, real) : NULL,
                               fields.items[FIELD_DEPENDENCIES], false };
    for (size_t i = 0; package.folder && i < COUNT_OF(outward_imports); i++)
        package.looks_outward |= text_in_list(fields.items[FIELD_IMPORTS], ',', outward_imports[i]);
    map_put(arena, &packages->places, fields.items[FIELD_IMPORT], (uint32_t)packages->all.count);
    LIST_PUSH(arena, &packages->all, package);
}

/* Such a test may read the source of another package as text. */
static bool names_source(const struct build *build, const char *folder)
{
    const struct matrix *matrix = build->suite->matrix;
    struct arena *arena = arena_new();
    bool names = false;
    for (size_t f = 0; !names && f < matrix->files.count; f++) {
        const char *path = matrix->files.items[f].path;
        names = text_ends_with(path, "_test.go") && text_equal(path_folder(arena, path), folder) &&
                program_file_holds(path_join(arena, build->tree.root, path), ".go\"");
    }
    arena_free(arena);
    return names;
}

static struct ids find_unlinked(struct arena *arena, const struct build *build,
                                const struct packages *packages, struct package main)
{
    const struct matrix *matrix = build->suite->matrix;
    struct arena *scratch = arena_new();
    struct strings dependencies = text_split(scratch, main.dependencies, ',');
    struct map linked = { 0 };
    struct ids unlinked = { 0 };
    bool looks_outward = !main.folder || names_source(build, main.folder);
    for (size_t i = 0; i < dependencies.count; i++) {
        uint32_t place = map_get(&packages->places, dependencies.items[i]);
        if (place >= packages->all.count)
            continue;
        looks_outward |= packages->all.items[place].looks_outward;
        if (packages->all.items[place].folder)
            map_put(scratch, &linked, packages->all.items[place].folder, 0);
    }
    for (uint32_t f = 0; !looks_outward && f < matrix->files.count; f++) {
        const char *path = matrix->files.items[f].path;
        const char *folder = path_folder(scratch, path);
        if (text_ends_with(path, ".go") && !path_matches("testdata", path) &&
            !text_equal(folder, main.folder) &&
            (text_ends_with(path, "_test.go") || map_get(&linked, folder) == NOT_FOUND))
            LIST_PUSH(arena, &unlinked, f);
    }
    arena_free(scratch);
    return unlinked;
}

bool go_find_unlinked(struct build *build, struct catalog *catalog, struct error *err)
{
    struct arena *arena = build->arena;
    struct launch launch =
        build_launch(build, "go", "list", "-e", "-test", "-deps", "-f", FORMAT, NULL);
    strings_extend(arena, &launch.argv, go_arguments_sort(arena, build->arguments).listing_flags);
    for (size_t p = 0; p < catalog->programs.count; p++)
        LIST_PUSH(arena, &launch.argv, catalog->programs.items[p].target);
    const char *answer;
    if (!build_query(build, launch, "go list", &answer, err))
        return false;
    struct packages packages = { 0 };
    struct strings lines = text_split(arena, answer, '\n');
    for (size_t i = 0; i < lines.count; i++)
        read_package(build, lines.items[i], &packages);
    for (size_t p = 0; p < catalog->programs.count; p++) {
        struct program *program = &catalog->programs.items[p];
        uint32_t place = map_get(&packages.places, arena_printf(arena, "%s.test", program->target));
        if (place < packages.all.count)
            program->unlinked =
                find_unlinked(catalog->arena, build, &packages, packages.all.items[place]);
    }
    return true;
}
