/* Go: one program for each package with tests. A test's id is "import/path::TestName". */
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "runners/native/execution.h"
#include "runners/native/gates.h"
#include "runners/native/go_source.h"
#include "runners/native/native.h"

#define SWITCH_PACKAGE "killrateswitch"
#define PACKAGE_FORMAT                                                                             \
    "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}\t{{.Dir}}"                                \
    "{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}{{end}}"

enum { FIELD_IMPORT, FIELD_FOLDER, FIELD_FILES };

/* The user's arguments: flags for the build, flags for the tests, and packages. */
struct arguments {
    struct strings build, test, packages;
    bool filters;
};

static struct arguments sort_arguments(const struct build *build)
{
    struct arena *arena = build->arena;
    struct arguments sorted = { 0 };
    for (size_t i = 0; i < build->arguments.count; i++) {
        const char *word = build->arguments.items[i], *name = word + strspn(word, "-");
        if (name == word) {
            LIST_PUSH(arena, &sorted.packages, word);
            continue;
        }
        if (i + 1 < build->arguments.count &&
            text_in_list("tags|mod|modfile|ldflags|gcflags|p|run|skip|count|timeout|parallel|cpu|"
                         "shuffle|vet",
                         '|', name))
            name = arena_printf(arena, "%s=%s", name, build->arguments.items[++i]);
        const char *key = arena_copy(arena, name, strcspn(name, "="));
        if (text_in_list("run|skip", '|', key))
            sorted.filters = true;
        else if (text_in_list("short|parallel", '|', key))
            LIST_PUSH(arena, &sorted.test, arena_printf(arena, "-test.%s", name));
        else if (!text_in_list("v|json|count|failfast|timeout|cpu|shuffle|vet", '|', key))
            LIST_PUSH(arena, &sorted.build, arena_printf(arena, "-%s", name));
    }
    return sorted;
}

/* A line for each of the main modules: several in a workspace. */
static bool ask_modules(struct build *build, struct strings *lines, struct error *err)
{
    const char *answer;
    struct launch launch =
        build_launch(build, "go", "list", "-m", "-f", "{{.Path}}\t{{.Dir}}", NULL);
    if (!build_query(build, launch, "go list", &answer, err))
        return false;
    struct strings all = text_split(build->arena, answer, '\n');
    for (size_t i = 0; i < all.count; i++)
        if (strchr(all.items[i], '\t') &&
            path_below(build->tree.root, strchr(all.items[i], '\t') + 1))
            LIST_PUSH(build->arena, lines, all.items[i]);
    if (lines->count)
        return true;
    error_set(err, ERROR_INPUT, "found no Go module in '%s'", build->suite->project->root);
    return FAIL_HINT(err, "run killrate in the folder with go.mod or go.work");
}

bool go_all_packages(struct build *build, struct strings *patterns, struct error *err)
{
    struct strings modules = { 0 };
    if (!project_has(build->suite->project, "go.work") &&
        project_has(build->suite->project, "go.mod"))
        LIST_PUSH(build->arena, patterns, "./...");
    else if (!ask_modules(build, &modules, err))
        return false;
    for (size_t i = 0; i < modules.count; i++)
        LIST_PUSH(build->arena, patterns,
                  path_join(build->arena, strchr(modules.items[i], '\t') + 1, "..."));
    return true;
}

/* A line of PACKAGE_FORMAT for each package with tests. */
static bool ask_packages(struct build *build, struct strings *lines, struct error *err)
{
    struct arguments arguments = sort_arguments(build);
    if (!arguments.packages.count && !go_all_packages(build, &arguments.packages, err))
        return false;
    struct launch launch = build_launch(build, "go", "list", "-e", "-f", PACKAGE_FORMAT, NULL);
    strings_extend(build->arena, &launch.argv, arguments.build);
    strings_extend(build->arena, &launch.argv, arguments.packages);
    const char *answer;
    if (!build_query(build, launch, "go list", &answer, err))
        return false;
    struct strings all = text_split(build->arena, answer, '\n');
    for (size_t i = 0; i < all.count; i++)
        if (strchr(all.items[i], '\t'))
            LIST_PUSH(build->arena, lines, all.items[i]);
    return true;
}

static bool add_switch(struct build *build, struct workspace *workspace, const char **import,
                       struct error *err)
{
    struct strings modules = { 0 };
    if (!ask_modules(build, &modules, err))
        return false;
    struct strings fields = text_split(build->arena, *modules.items, '\t');
    *import = path_join(build->arena, fields.items[FIELD_IMPORT], SWITCH_PACKAGE);
    const char *folder = path_below(build->tree.root, fields.items[FIELD_FOLDER]);
    return workspace_write(workspace, path_join(build->arena, folder, SWITCH_PACKAGE "/switch.go"),
                           embedded_get("adapters/go/switch.go"), err);
}

static const char *program_path(const struct build *build, const char *package)
{
    return arena_printf(build->arena, "%s/%016llx/%s.test", build->tree.build,
                        (unsigned long long)hash_text(package, 0), path_name(package));
}

static bool build_package(struct build *build, const char *package, struct error *err)
{
    struct launch launch = build_launch(build, "go", "test", "-c", "-vet=off", "-ldflags=-s -w",
                                        "-o", program_path(build, package), NULL);
    /* -e lifts the limit of ten errors. */
    if (build->tree.kind == TREE_SWITCHED)
        LIST_PUSH(build->arena, &launch.argv, "-gcflags=./...=-e");
    strings_extend(build->arena, &launch.argv, sort_arguments(build).build);
    LIST_PUSH(build->arena, &launch.argv, package);
    return build_step(build, launch, NULL, err);
}

static bool build_tree(struct build *build, struct error *err)
{
    struct strings *packages = build->notes = ARENA_NEW(build->arena, struct strings);
    bool ok = build->catalog || ask_packages(build, packages, err);
    for (size_t i = 0; ok && i < packages->count; i++)
        ok = build_package(build, *text_split(build->arena, packages->items[i], '\t').items, err);
    for (size_t i = 0; ok && build->catalog && i < build->wanted.count; i++)
        ok = build_package(build, build->catalog->programs.items[build->wanted.items[i]].target,
                           err);
    return ok;
}

/* Gives the tests that the file declares their place. */
static void locate_tests(const struct build *build, struct catalog *catalog, const char *package,
                         const char *path)
{
    struct bytes content;
    struct error ignored;
    const char *file = path_below(build->tree.root, path);
    if (!file || !file_read(build->arena, path, &content, &ignored))
        return;
    struct go_tests tests = go_source_tests(build->arena, content.data);
    for (size_t i = 0; i < tests.count; i++) {
        uint32_t place = map_get(
            &catalog->ids, arena_printf(build->arena, "%s::%s", package, tests.items[i].name));
        if (place != NOT_FOUND) {
            catalog->cases.items[place].file = file;
            catalog->cases.items[place].line = tests.items[i].line;
        }
    }
}

static bool list(struct build *build, struct catalog *catalog, struct error *err)
{
    struct arena *arena = build->arena;
    const struct strings *packages = build->notes;
    struct arguments arguments = sort_arguments(build);
    if (arguments.filters) {
        error_set(err, ERROR_INPUT, "the go runner takes neither -run nor -skip");
        return FAIL_HINT(err, "name packages after -- instead");
    }
    for (size_t i = 0; i < packages->count; i++) {
        struct strings fields = text_split(arena, packages->items[i], '\t');
        const char *package = fields.items[FIELD_IMPORT];
        bool framed = program_file_holds(program_path(build, package), framework_go.mark);
        struct program program = { .framework = framed ? &framework_go : &framework_old_go,
                                   .folder = fields.items[FIELD_FOLDER],
                                   .target = package,
                                   .uncapped = strings_contain(arguments.build, "-race") };
        LIST_PUSH(arena, &program.argv, program_path(build, package));
        strings_extend(arena, &program.argv, arguments.test);
        if (!catalog_list_program(catalog, build, catalog_add_program(catalog, program), package,
                                  err))
            return false;
        for (size_t k = FIELD_FILES; k < fields.count; k++)
            locate_tests(build, catalog, package,
                         path_join(arena, program.folder, fields.items[k]));
    }
    return true;
}

static const struct toolchain toolchain = {
    .markers = "go.mod|go.work",
    .programs = "go",
    .no_tests = "check that 'go test ./...' finds some, and give any -tags after --",
    .add_switch = add_switch,
    .build = build_tree,
    .list = list,
    .gate = go_gate,
};

const struct runner runner_go = {
    .name = "go",
    .languages = "go",
    .tool = &toolchain,
    .options = native_options,
    .precedence = 30,
    .detect = native_detect,
    .start = native_start,
    .prepare = native_prepare,
    .open = native_open,
    .run = native_run,
    .close = native_close,
    .stop = native_stop,
    .gate = native_gate,
};
