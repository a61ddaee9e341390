#include "runners/native/go_modules.h"

#include <string.h>

#include "base/file.h"

struct go_modules {
    struct go_module *items;
    size_t count, capacity;
};

static bool ask_modules(struct build *build, struct go_modules *modules, struct error *err)
{
    const char *answer;
    struct launch launch =
        build_launch(build, "go", "list", "-m", "-f", "{{.Path}}\t{{.Dir}}", NULL);
    if (!build_query(build, launch, "go list", &answer, err))
        return false;
    struct strings lines = text_split(build->arena, answer, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct strings fields = text_split(build->arena, lines.items[i], '\t');
        if (fields.count == 2 && path_below(build->tree.root, fields.items[1]))
            LIST_PUSH(build->arena, modules,
                      (struct go_module){ fields.items[0], fields.items[1] });
    }
    if (modules->count)
        return true;
    error_set(err, ERROR_INPUT, "found no Go module in '%s'", build->suite->project->root);
    return FAIL_HINT(err, "run killrate in the folder with go.mod or go.work");
}

bool go_first_module(struct build *build, struct go_module *module, struct error *err)
{
    struct go_modules modules = { 0 };
    if (!ask_modules(build, &modules, err))
        return false;
    *module = *modules.items;
    return true;
}

bool go_all_packages(struct build *build, struct strings *patterns, struct error *err)
{
    struct go_modules modules = { 0 };
    if (!project_has(build->suite->project, "go.work") &&
        project_has(build->suite->project, "go.mod"))
        LIST_PUSH(build->arena, patterns, "./...");
    else if (!ask_modules(build, &modules, err))
        return false;
    for (size_t i = 0; i < modules.count; i++)
        LIST_PUSH(build->arena, patterns, path_join(build->arena, modules.items[i].folder, "..."));
    return true;
}

static bool is_left_out(const struct build *build, const struct catalog *catalog,
                        const char *folder)
{
    const struct matrix *matrix = build->suite->matrix;
    const char *whole = path_join(build->arena, build->tree.root, folder);
    bool has_code = false, has_tests = false;
    for (size_t p = 0; p < catalog->programs.count; p++)
        if (path_below(whole, catalog->programs.items[p].folder))
            return false;
    for (size_t f = 0; f < matrix->files.count; f++) {
        const struct source_file *file = &matrix->files.items[f];
        has_code |= file->mutable && path_below(folder, file->path);
        has_tests |= text_ends_with(file->path, "_test.go") && path_below(folder, file->path);
    }
    return has_code && has_tests;
}

void go_warn_of_other_modules(const struct build *build, const struct catalog *catalog)
{
    const struct matrix *matrix = build->suite->matrix;
    struct strings folders = { 0 };
    for (size_t f = 0; f < matrix->files.count; f++) {
        const char *path = matrix->files.items[f].path;
        if (text_ends_with(path, "/go.mod") &&
            is_left_out(build, catalog, path_folder(build->arena, path)))
            LIST_PUSH(build->arena, &folders, path_folder(build->arena, path));
    }
    if (folders.count)
        progress_warn(build->suite->progress,
                      "like 'go test', this leaves out the tests of other modules (%s); "
                      "list them in a go.work, or give --exclude for their code",
                      strings_join(build->arena, folders, ", "));
}
