/* Go: one program for each package with tests. A test's id is "import/path::TestName". */
#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "runners/native/execution.h"
#include "runners/native/gates.h"
#include "runners/native/go_arguments.h"
#include "runners/native/go_compile.h"
#include "runners/native/go_hooks.h"
#include "runners/native/go_linked.h"
#include "runners/native/go_modules.h"
#include "runners/native/go_source.h"
#include "runners/native/native.h"
#include "runners/native/recording.h"

#define SWITCH_PACKAGE "killrateswitch"
#define PACKAGE_FORMAT                                                                             \
    "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}\t{{.Dir}}"                                \
    "{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}{{end}}"
/* Of what `go test` tells a program, killrate decides these itself, or has no use for them. */
#define OUR_TEST_FLAGS                                                                             \
    "v|count|failfast|cpu|shuffle|testlogfile|outputdir|gocoverdir|coverprofile|"                  \
    "cpuprofile|memprofile|blockprofile|mutexprofile|trace|bench|fuzzcachedir"

enum { FIELD_IMPORT, FIELD_FOLDER, FIELD_FILES };

static struct go_tests tests_in(struct arena *arena, const char *path)
{
    struct bytes content;
    return file_read(arena, path, &content, &(struct error){ 0 })
               ? go_source_tests(arena, content.data)
               : (struct go_tests){ 0 };
}

/* `line` is of PACKAGE_FORMAT. */
static bool is_skipped(const struct build *build, const char *line)
{
    struct arena *arena = arena_new();
    struct strings fields = text_split(arena, line, '\t');
    bool skipped = build->suite->skipped.tests.count;
    for (size_t k = FIELD_FILES; skipped && k < fields.count; k++) {
        struct go_tests tests =
            tests_in(arena, path_join(arena, fields.items[FIELD_FOLDER], fields.items[k]));
        for (size_t i = 0; i < tests.count; i++)
            skipped &=
                suite_skips(build->suite, arena_printf(arena, "%s::%s", fields.items[FIELD_IMPORT],
                                                       tests.items[i].name));
    }
    arena_free(arena);
    return skipped;
}

/* A line of PACKAGE_FORMAT for each package with tests that are wanted. */
static bool ask_packages(struct build *build, struct strings *lines, struct error *err)
{
    struct go_arguments arguments = go_arguments_sort(build->arena, build->arguments);
    if (!arguments.patterns.count && !go_all_packages(build, &arguments.patterns, err))
        return false;
    struct launch launch = build_launch(build, "go", "list", "-e", "-f", PACKAGE_FORMAT, NULL);
    strings_extend(build->arena, &launch.argv, arguments.listing_flags);
    strings_extend(build->arena, &launch.argv, arguments.patterns);
    const char *answer;
    if (!build_query(build, launch, "go list", &answer, err))
        return false;
    struct strings all = text_split(build->arena, answer, '\n');
    for (size_t i = 0; i < all.count; i++)
        if (strchr(all.items[i], '\t') && !is_skipped(build, all.items[i]))
            LIST_PUSH(build->arena, lines, all.items[i]);
    return true;
}

static const char *overlay_path(const struct build *build)
{
    return path_join(build->arena, build->tree.build, "overlay.json");
}

static bool add_switch(struct build *build, struct workspace *workspace, const char **import,
                       struct error *err)
{
    static const char *const files[] = { "switch.go", "sharing.go", "state.go" };
    struct arena *arena = build->arena;
    struct go_module module;
    if (!go_first_module(build, &module, err))
        return false;
    *import = path_join(arena, module.path, SWITCH_PACKAGE);
    const char *folder =
        path_join(arena, path_below(build->tree.root, module.folder), SWITCH_PACKAGE);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!workspace_write(workspace, path_join(arena, folder, files[i]),
                             embedded_get(path_join(arena, "adapters/go", files[i])), err))
            return false;
    return build->tree.kind != TREE_SWITCHED ||
           go_hooks_write(build, *import, overlay_path(build), err);
}

/* Where the build keeps the test program of the package in `folder`. */
static const char *program_folder(const struct build *build, const char *folder)
{
    const char *relative = path_relative(build->arena, build->tree.root, folder);
    return arena_printf(build->arena, "%s/%016llx", build->tree.build,
                        (unsigned long long)hash_text(relative, 0));
}

static bool keep_program(const struct build *build, const struct recorded_start *start,
                         struct error *err)
{
    const char *folder = program_folder(build, start->folder);
    const char *program = path_join(build->arena, folder, path_name(start->program));
    return folder_make(folder, err) &&
           (rename(start->kept_program, program) == 0 ||
            FAIL_SYSTEM(err, "cannot make '%s'", program)) &&
           recording_save_env(recording_env_path(build->arena, program), start->env, err);
}

struct notes {
    struct strings packages; /* lines of PACKAGE_FORMAT */
    struct recorded_starts starts;
};

/* `ours` are flags that say what becomes of each program. */
static struct launch go_test(const struct build *build, struct strings ours)
{
    struct arena *arena = build->arena;
    const struct notes *notes = build->notes;
    struct go_arguments arguments = go_arguments_sort(arena, build->arguments);
    struct launch launch = build_launch(build, "go", "test", NULL);
    for (size_t i = 0; i < notes->packages.count; i++)
        LIST_PUSH(arena, &launch.argv, *text_split(arena, notes->packages.items[i], '\t').items);
    for (size_t i = 0; build->catalog && i < build->wanted.count; i++)
        LIST_PUSH(arena, &launch.argv,
                  build->catalog->programs.items[build->wanted.items[i]].target);
    /* -e lifts the limit of ten errors. */
    if (build->tree.kind == TREE_SWITCHED)
        LIST_PUSH(arena, &launch.argv, "-gcflags=./...=-e");
    if (build->tree.kind == TREE_SWITCHED && build->catalog &&
        build->catalog->programs.items->shares)
        LIST_PUSH(arena, &launch.argv, arena_printf(arena, "-overlay=%s", overlay_path(build)));
    strings_extend(arena, &launch.argv, arguments.flags);
    strings_add(arena, &launch.argv, "-vet=off", "-json=false", "-count=1", NULL);
    strings_extend(arena, &launch.argv, ours);
    strings_extend(arena, &launch.argv, arguments.program_arguments);
    return launch;
}

/* One `go test` builds them all, and hands each program to the recorder. Go links each program
 * anew, even if another does not compile. A switched build fails several times before it succeeds,
 * so it is tried without links first. */
static bool build_tree(struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    struct notes *notes = build->notes = ARENA_NEW(arena, struct notes);
    if (!build->catalog && !ask_packages(build, &notes->packages, err))
        return false;
    if (!build->catalog && !notes->packages.count)
        return true;
    struct strings compiles = { 0 };
    if (build->tree.kind == TREE_SWITCHED && build->wanted.count > 1 &&
        !go_arguments_sort(arena, build->arguments).one_command &&
        !(go_compile_flags(build, &compiles, err) &&
          build_step(build, go_test(build, compiles), NULL, err)))
        return false;
    if (build->failed)
        return true;
    struct strings records = { 0 };
    LIST_PUSH(arena, &records, arena_printf(arena, "-exec='%s/" RECORDER "'", build->adapter));
    struct launch launch = go_test(build, records);
    LIST_PUSH(arena, &launch.env, RECORDER_KEEPS_PROGRAMS);
    bool ok = recording_step(build, launch, NULL, &notes->starts, err);
    for (size_t i = 0; ok && i < notes->starts.count; i++)
        ok = keep_program(build, &notes->starts.items[i], err);
    return ok;
}

/* Gives the tests that the file declares their place. If the program at `silent` lists none, they
 * count as skipped, so that no report passes over them. */
static void locate_tests(const struct build *build, struct catalog *catalog, const char *package,
                         const char *path, uint32_t silent)
{
    struct arena *arena = catalog->arena;
    const char *file = path_below(build->tree.root, path);
    struct go_tests tests = file ? tests_in(arena, path) : (struct go_tests){ 0 };
    for (size_t i = 0; i < tests.count; i++) {
        const char *id = arena_printf(arena, "%s::%s", package, tests.items[i].name);
        if (silent != NOT_FOUND && map_get(&catalog->ids, id) == NOT_FOUND)
            catalog_add_case(catalog, (struct listed_test){ .id = id,
                                                            .name = tests.items[i].name,
                                                            .program = silent,
                                                            .disabled = true });
        uint32_t place = map_get(&catalog->ids, id);
        if (place != NOT_FOUND) {
            catalog->cases.items[place].file = file;
            catalog->cases.items[place].line = tests.items[i].line;
        }
    }
}

/* The timer of -timeout keeps Go from noticing a deadlock, which then lasts until killrate's limit.
 * So a package gets it only if its tests may ask for their deadline. */
static bool asks_for_deadline(struct arena *arena, const char *folder, struct strings fields)
{
    for (size_t k = FIELD_FILES; k < fields.count; k++)
        if (program_file_holds(path_join(arena, folder, fields.items[k]), ".Deadline()"))
            return true;
    return false;
}

static bool take_arguments(struct arena *arena, struct strings given, bool keeps_timeout,
                           struct strings *argv, struct error *err)
{
    for (size_t i = 0; i < given.count; i++) {
        const char *word = given.items[i];
        const char *flag = text_starts_with(word, "-test.") ? word + strlen("-test.") : "";
        flag = arena_copy(arena, flag, strcspn(flag, "="));
        if (text_in_list("run|skip", '|', flag)) {
            error_set(err, ERROR_INPUT, "the go runner takes neither -run nor -skip");
            return FAIL_HINT(err, "name packages after -- instead");
        }
        if (text_equal(flag, "timeout") ? keeps_timeout : !text_in_list(OUR_TEST_FLAGS, '|', flag))
            LIST_PUSH(arena, argv, word);
    }
    return true;
}

/* `fields` are those of PACKAGE_FORMAT. */
static bool add_package(struct build *build, struct catalog *catalog, struct strings fields,
                        struct error *err)
{
    struct arena *arena = build->arena;
    const struct notes *notes = build->notes;
    const char *package = fields.items[FIELD_IMPORT];
    const char *folder = path_real(arena, fields.items[FIELD_FOLDER]);
    const struct recorded_start *start = NULL;
    for (size_t i = 0; !start && i < notes->starts.count; i++)
        start = text_equal(notes->starts.items[i].folder, folder) ? &notes->starts.items[i] : NULL;
    if (!start) {
        error_set(err, ERROR_INPUT, "'go test' did not start the tests of '%s'", package);
        return FAIL_HINT(err, "leave out flags that run no tests, such as -c and -n");
    }
    const char *path = path_join(arena, program_folder(build, folder), path_name(start->program));
    bool framed = program_file_holds(path, framework_go.mark);
    struct program program = { .framework = framed ? &framework_go : &framework_old_go,
                               .env_file = recording_env_path(arena, path),
                               .folder = folder,
                               .target = package,
                               .uncapped = program_is_sanitized(path) };
    /* The race detector would take the look at a variable for a race, and Go reads one overlay. */
    program.shares =
        framed && !program.uncapped && !go_arguments_sort(arena, build->arguments).has_overlay;
    LIST_PUSH(arena, &program.argv, path);
    if (!take_arguments(arena, start->arguments, asks_for_deadline(arena, folder, fields),
                        &program.last_arguments, err))
        return false;
    uint32_t place = catalog_add_program(catalog, program);
    size_t before = catalog->cases.count;
    if (!catalog_list_program(catalog, build, place, package, err))
        return false;
    bool is_silent = catalog->cases.count == before;
    for (size_t k = FIELD_FILES; k < fields.count; k++)
        locate_tests(build, catalog, package, path_join(arena, folder, fields.items[k]),
                     is_silent ? place : NOT_FOUND);
    if (is_silent && catalog->cases.count > before)
        progress_warn(
            build->suite->progress,
            "the TestMain of '%s' ends without calling m.Run, so its tests count as skipped (%zu); "
            "give it the variables or services that it looks for",
            package, catalog->cases.count - before);
    return true;
}

static bool list(struct build *build, struct catalog *catalog, struct error *err)
{
    const struct notes *notes = build->notes;
    bool ok = true;
    for (size_t i = 0; ok && i < notes->packages.count; i++)
        ok = add_package(build, catalog, text_split(build->arena, notes->packages.items[i], '\t'),
                         err);
    if (ok && !build->suite->skipped.tests.count &&
        !go_arguments_sort(build->arena, build->arguments).patterns.count)
        go_warn_of_other_modules(build, catalog);
    return ok && (!catalog->programs.count || go_find_unlinked(build, catalog, err));
}

static const struct toolchain toolchain = {
    .kind = PROJECT_GO,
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
    .precedence = 30,
    .folder_ms = 300,
    NATIVE_RUNNER,
};
