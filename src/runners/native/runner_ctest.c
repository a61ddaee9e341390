/* CMake and CTest. A test's id is its CTest name, or "name::case" where the command is a GoogleTest
 * or Catch2 program with several cases. */
#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/execution.h"
#include "runners/native/gates.h"
#include "runners/native/native.h"

#define LANGUAGES "cpp|c"
/* Tests with these properties are left to ctest to run. */
#define CTEST_ONLY                                                                                 \
    "FIXTURES_REQUIRED|PASS_REGULAR_EXPRESSION|FAIL_REGULAR_EXPRESSION|REQUIRED_FILES|"            \
    "ENVIRONMENT_MODIFICATION|RESOURCE_GROUPS"

/* The gate builds where the user does, or else in a folder that it keeps. */
static bool choose_gate_folder(struct build *build, struct error *err)
{
    const struct project *project = build->suite->project;
    const char *given = settings_text(build->suite->settings, "build-dir");
    if (given || project_has(project, "build/CMakeCache.txt")) {
        build->tree.build = given ? given : project_path(build->arena, project, "build");
        return true;
    }
    build->tree.build = project_path(build->arena, project, PROJECT_CACHE "/build");
    return file_replace(path_join(build->arena, build->tree.build, ".gitignore"), "*\n", 2, err);
}

static bool configure(struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    const struct tree *tree = &build->tree;
    struct launch launch = build_launch(build, "cmake", "-S", tree->root, "-B", tree->build,
                                        "--no-warn-unused-cli", NULL);
    if (!file_exists(path_join(arena, tree->build, "CMakeCache.txt")))
        strings_add(arena, &launch.argv, "-DBUILD_TESTING=ON", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                    path_find_program(arena, "ninja") ? "-GNinja" : "-GUnix Makefiles", NULL);
    /* Listing tests as part of the build would make a mutant's crash look like a compile error. */
    if (tree->kind != TREE_USERS)
        strings_add(arena, &launch.argv, "-DCMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE=PRE_TEST",
                    "-DCMAKE_CATCH_DISCOVER_TESTS_DISCOVERY_MODE=PRE_TEST",
                    arena_printf(arena, "-DCMAKE_PROJECT_INCLUDE=%s/project.cmake", build->adapter),
                    tree->kind == TREE_SWITCHED ? "-DKILLRATE_SWITCHED=ON" : NULL, NULL);
    strings_extend(arena, &launch.argv, build->arguments);
    return build_step(build, launch, NULL, err);
}

bool ctest_build(struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    if (build->tree.kind == TREE_USERS && !choose_gate_folder(build, err))
        return false;
    const char *folder = build->tree.build;
    bool has_ninja = file_exists(path_join(arena, folder, "build.ninja"));
    bool configured = has_ninja || file_exists(path_join(arena, folder, "Makefile"));
    if ((!configured || (build->tree.kind == TREE_USERS && build->arguments.count)) &&
        !configure(build, err))
        return false;
    if (build->failed)
        return true;
    has_ninja = file_exists(path_join(arena, folder, "build.ninja"));
    struct launch launch = build_launch(build, "cmake", "--build", folder, NULL);
    long long jobs = settings_integer(build->suite->settings, "jobs");
    if (jobs || !has_ninja)
        strings_add(arena, &launch.argv, "--parallel", arena_printf(arena, "%lld", jobs ? jobs : 4),
                    NULL);
    if (build->tree.kind == TREE_SWITCHED)
        strings_add(arena, &launch.argv, "--", has_ninja ? "-k0" : "-k", NULL);
    return build_step(build, launch, NULL, err);
}

struct listing {
    struct build *build;
    struct catalog *catalog;
    json_t *commands;   /* compile_commands.json; may be NULL */
    const char *probed; /* the last program that was looked into, and what that showed */
    const struct framework *framework;
    bool sanitized;
};

static void probe(struct listing *listing, const char *path)
{
    static const struct framework *const known[] = { &framework_gtest, &framework_catch2_v2,
                                                     &framework_catch2_v3 };
    if (text_equal(listing->probed, path))
        return;
    listing->probed = path;
    listing->framework = &framework_plain;
    bool ours = path_below(listing->build->tree.build, path) != NULL;
    for (size_t i = COUNT_OF(known); ours && i-- > 0;)
        if (program_file_holds(path, known[i]->mark))
            listing->framework = known[i];
    listing->sanitized = ours && (program_file_holds(path, "__asan_init") ||
                                  program_file_holds(path, "__tsan_init"));
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void add_texts(struct arena *arena, struct strings *list, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            LIST_PUSH(arena, list,
                      arena_strdup(arena, json_string_value(json_array_get(array, i))));
}

/* A program that needs no arguments to be a test is one, so the file with its main is test code. */
static const char *main_file(const struct listing *listing, const struct program *program)
{
    struct arena *arena = listing->build->arena;
    const char *name = path_name(*program->argv.items);
    const char *objects = arena_printf(arena, "CMakeFiles/%s.dir/", name);
    bool is_test = program->argv.count == 1 || strcasestr(name, "test") || strstr(name, "check");
    for (size_t i = 0; is_test && i < json_array_size(listing->commands); i++) {
        const json_t *command = json_array_get(listing->commands, i);
        const char *path = text_at(command, "file");
        const char *file = path_below(listing->build->tree.root, path);
        if (file && strstr(text_at(command, "command"), objects) &&
            program_file_holds(path, "int main"))
            return arena_strdup(arena, file);
    }
    return NULL;
}

static struct program through_ctest(const struct listing *listing, const char *name)
{
    struct buffer pattern = { 0 };
    for (const char *at = name; *at; at++)
        buffer_printf(&pattern, "%s%c", strchr("\\^$.|?*+()[]", *at) ? "\\" : "", *at);
    struct arena *arena = listing->catalog->arena;
    struct program program = { .framework = &framework_ctest,
                               .folder = listing->build->tree.build,
                               .whole = true,
                               .uncapped = listing->sanitized };
    strings_add(arena, &program.argv, "ctest", "--output-on-failure", "--no-tests=error", "-R",
                arena_printf(arena, "^%s$", buffer_text(&pattern)), NULL);
    buffer_free(&pattern);
    return program;
}

/* Whether the command already names one case, or does something that we cannot split. */
static bool is_whole(struct program *program)
{
    for (size_t i = 1; i < program->argv.count; i++) {
        const char *argument = program->argv.items[i];
        if (program->framework == &framework_gtest &&
            text_starts_with(argument, "--gtest_filter=") && !strpbrk(argument + 2, "*?:-"))
            return true;
        if (program->framework != &framework_gtest && *argument == '-')
            program->framework = &framework_plain;
    }
    return program->framework == &framework_plain || program->inverted ||
           (program->framework != &framework_gtest && program->argv.count > 1);
}

/* These would hide results. */
static void drop_gtest_flags(struct strings *argv)
{
    size_t kept = 0;
    for (size_t i = 0; i < argv->count; i++)
        if (!text_starts_with(argv->items[i], "--gtest_brief") &&
            !text_starts_with(argv->items[i], "--gtest_fail_fast"))
            argv->items[kept++] = argv->items[i];
    argv->count = kept;
}

/* Returns whether only ctest can run it. */
static bool read_properties(struct arena *arena, const json_t *properties, struct program *program,
                            struct listed_test *test)
{
    bool needs_ctest = false;
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const char *name = text_at(json_array_get(properties, i), "name");
        const json_t *value = json_object_get(json_array_get(properties, i), "value");
        if (text_equal(name, "WORKING_DIRECTORY") && json_is_string(value))
            program->folder = path_join(arena, program->folder, json_string_value(value));
        else if (text_equal(name, "ENVIRONMENT"))
            add_texts(arena, &program->env, value);
        else if (text_equal(name, "DEPENDS"))
            add_texts(arena, &program->depends, value);
        else if (text_equal(name, "SKIP_RETURN_CODE"))
            program->skip_code = (int)json_integer_value(value);
        program->inverted |= text_equal(name, "WILL_FAIL") && json_is_true(value);
        test->disabled |= text_equal(name, "DISABLED") && json_is_true(value);
        needs_ctest |=
            text_in_list(CTEST_ONLY, '|', name) ||
            (text_equal(name, "SKIP_REGULAR_EXPRESSION") && program->framework == &framework_plain);
    }
    return needs_ctest;
}

static bool add_test(struct listing *listing, const json_t *entry, struct error *err)
{
    struct catalog *catalog = listing->catalog;
    struct arena *arena = catalog->arena;
    const char *name = arena_strdup(arena, text_at(entry, "name"));
    struct listed_test test = { .id = name, .name = name };
    struct program program = { .folder = listing->build->tree.build };
    add_texts(arena, &program.argv, json_object_get(entry, "command"));
    drop_gtest_flags(&program.argv);
    probe(listing, program.argv.count ? *program.argv.items : "");
    program.framework = listing->framework;
    program.uncapped = listing->sanitized;
    if (program.argv.count && program.framework == &framework_plain)
        test.file = main_file(listing, &program);
    test.test_code = test.file != NULL;
    bool needs_ctest =
        read_properties(arena, json_object_get(entry, "properties"), &program, &test);
    struct strings depends = program.depends;
    if (needs_ctest || !program.argv.count)
        program = through_ctest(listing, name);
    else
        program.whole = test.disabled || is_whole(&program);
    program.name = name;
    program.depends = depends;
    test.program = catalog_add_program(catalog, program);
    size_t before = catalog->cases.count;
    if (!program.whole && !catalog_list_program(catalog, listing->build, test.program, name, err))
        return false;
    if (catalog->cases.count > before)
        return true;
    /* A program may hold a framework and not hand over to it. It is a test all the same. */
    if (!program.whole) {
        catalog->programs.items[test.program].framework = &framework_plain;
        catalog->programs.items[test.program].whole = true;
    }
    catalog_add_case(catalog, test);
    return true;
}

bool ctest_list(struct build *build, struct catalog *catalog, struct error *err)
{
    struct launch launch = build_launch(build, "ctest", "--show-only=json-v1", NULL);
    launch.folder = build->tree.build;
    const char *answer;
    if (!build_query(build, launch, "ctest", &answer, err))
        return false;
    json_t *document = strchr(answer, '{') ? json_loads(strchr(answer, '{'), 0, NULL) : NULL;
    const json_t *tests = json_object_get(document, "tests");
    struct listing listing = {
        .build = build,
        .catalog = catalog,
        .commands = json_load_file(path_join(build->arena, launch.folder, "compile_commands.json"),
                                   0, NULL),
    };
    bool ok = document || FAIL(err, ERROR_INPUT, "cannot read the list of tests from ctest:\n%s",
                               text_last_lines(build->arena, answer, 5));
    for (size_t i = 0; ok && i < json_array_size(tests); i++)
        ok = add_test(&listing, json_array_get(tests, i), err);
    json_decref(listing.commands);
    json_decref(document);
    return ok;
}

static const struct toolchain toolchain = {
    .markers = "CMakeLists.txt",
    .programs = "cmake|ctest",
    .no_tests = "give the option that turns the project's tests on, as in: killrate run -- "
                "-DPROJECT_BUILD_TESTS=ON",
    .works_in_build = true,
    .build = ctest_build,
    .list = ctest_list,
    .gate = ctest_gate,
};

const struct runner runner_ctest = {
    .name = "ctest",
    .languages = LANGUAGES,
    .tool = &toolchain,
    .options = native_options,
    .precedence = 25,
    .detect = native_detect,
    .start = native_start,
    .prepare = native_prepare,
    .open = native_open,
    .run = native_run,
    .close = native_close,
    .stop = native_stop,
    .gate = native_gate,
};
