/* CMake and CTest. A test's id is its CTest name, or "name::case" where the command is a GoogleTest
 * or Catch2 program with several cases. */
#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/c_gate.h"
#include "runners/native/c_programs.h"
#include "runners/native/gates.h"
#include "runners/native/native.h"

/* Tests with these properties are left to ctest to run. */
#define CTEST_ONLY                                                                                 \
    "FIXTURES_REQUIRED|PASS_REGULAR_EXPRESSION|FAIL_REGULAR_EXPRESSION|REQUIRED_FILES|"            \
    "ENVIRONMENT_MODIFICATION|RESOURCE_GROUPS|TIMEOUT_AFTER_MATCH"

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
    if (build->tree.kind == TREE_USERS &&
        !c_choose_gate_folder(build, "build", "CMakeCache.txt", "build", err))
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
    struct c_listing c;
    const json_t *tests;
    struct map places; /* in `tests`, by name */
};

static const json_t *property_of(const json_t *entry, const char *name)
{
    const json_t *properties = json_object_get(entry, "properties");
    for (size_t i = 0; i < json_array_size(properties); i++)
        if (text_equal(json_text_at(json_array_get(properties, i), "name"), name))
            return json_object_get(json_array_get(properties, i), "value");
    return NULL;
}

/* A pattern for the test and all that it follows. DEPENDS only orders tests, but it mostly says
 * that one reads what another wrote. */
static const char *pattern_with_needed(const struct listing *listing, const char *name)
{
    struct arena *arena = listing->c.catalog->arena;
    struct strings names = { 0 };
    struct map seen = { 0 };
    struct buffer pattern = { 0 };
    LIST_PUSH(arena, &names, name);
    for (size_t i = 0; i < names.count; i++) {
        uint32_t place = map_get(&listing->places, names.items[i]);
        if (place == NOT_FOUND || map_get(&seen, names.items[i]) != NOT_FOUND)
            continue;
        map_put(arena, &seen, names.items[i], 0);
        buffer_add_text(&pattern, i ? "|" : "^(");
        for (const char *at = names.items[i]; *at; at++)
            buffer_printf(&pattern, "%s%c", strchr("\\^$.|?*+()[]", *at) ? "\\" : "", *at);
        json_add_texts(arena, &names,
                       property_of(json_array_get(listing->tests, place), "DEPENDS"));
    }
    buffer_add_text(&pattern, ")$");
    return buffer_finish(&pattern, arena);
}

static struct program through_ctest(const struct listing *listing, const struct program *direct)
{
    struct program program = { .framework = &framework_ctest,
                               .folder = listing->c.build->tree.build,
                               .whole = true,
                               .uncapped = direct->uncapped,
                               .sets_up = direct->depends.count > 0,
                               .sharing = direct->sharing,
                               .name = direct->name,
                               .depends = direct->depends };
    strings_add(listing->c.catalog->arena, &program.argv, "ctest", "--output-on-failure",
                "--no-tests=error", "-R", pattern_with_needed(listing, direct->name), NULL);
    return program;
}

/* Returns whether only ctest can run it. */
static bool read_properties(struct arena *arena, const json_t *properties, struct program *program,
                            struct listed_test *test)
{
    bool needs_ctest = false;
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const char *name = json_text_at(json_array_get(properties, i), "name");
        const json_t *value = json_object_get(json_array_get(properties, i), "value");
        if (text_equal(name, "WORKING_DIRECTORY") && json_is_string(value))
            program->folder = path_join(arena, program->folder, json_string_value(value));
        else if (text_equal(name, "ENVIRONMENT"))
            json_add_texts(arena, &program->env, value);
        else if (text_equal(name, "DEPENDS"))
            json_add_texts(arena, &program->depends, value);
        else if (text_equal(name, "SKIP_RETURN_CODE"))
            program->skip_code = (int)json_integer_value(value);
        else if (text_equal(name, "TIMEOUT"))
            program->timeout_ms = 1e3 * json_number_value(value);
        else if (text_equal(name, "RUN_SERIAL") && json_is_true(value))
            program->sharing = SHARES_NOTHING;
        else if (text_in_list("RESOURCE_LOCK|RESOURCE_GROUPS", '|', name) && !program->sharing)
            program->sharing = SHARES_NO_RESOURCE;
        program->inverted |= text_equal(name, "WILL_FAIL") && json_is_true(value);
        test->disabled |= text_equal(name, "DISABLED") && json_is_true(value);
        needs_ctest |=
            text_in_list(CTEST_ONLY, '|', name) ||
            (text_equal(name, "SKIP_REGULAR_EXPRESSION") && program->framework == &framework_plain);
    }
    return needs_ctest;
}

/* A worker's stand-in for the build folder cannot be built, and the folder itself is shared. */
static bool builds_project(const struct build *build, const struct program *program)
{
    struct strings argv = program->argv;
    if (argv.count < 3 || !text_equal(path_name(*argv.items), "cmake") ||
        !text_equal(argv.items[1], "--build"))
        return false;
    const char *folder = path_join(build->arena, program->folder, argv.items[2]);
    return text_equal(path_real(build->arena, folder), build->tree.build);
}

static bool add_test(struct listing *listing, const json_t *entry, struct error *err)
{
    struct arena *arena = listing->c.catalog->arena;
    const char *name = arena_strdup(arena, json_text_at(entry, "name"));
    struct listed_test test = { .id = name, .name = name };
    struct program program = { .folder = listing->c.build->tree.build, .name = name };
    json_add_texts(arena, &program.argv, json_object_get(entry, "command"));
    const char *target = program.argv.count ? path_name(*program.argv.items) : "";
    c_listing_probe(&listing->c, arena_printf(arena, "CMakeFiles/%s.dir/", target), &program,
                    &test);
    bool needs_ctest =
        read_properties(arena, json_object_get(entry, "properties"), &program, &test);
    test.disabled |= builds_project(listing->c.build, &program);
    if (needs_ctest || !program.argv.count ||
        (program.depends.count && c_program_is_whole(&program, &test)))
        program = through_ctest(listing, &program);
    return c_listing_add(&listing->c, program, test, err);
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
    struct listing listing = { .c = c_listing_open(build, catalog), .tests = tests };
    for (uint32_t i = 0; i < json_array_size(tests); i++)
        map_put(build->arena, &listing.places, json_text_at(json_array_get(tests, i), "name"), i);
    bool ok = document || FAIL(err, ERROR_INPUT, "cannot read the list of tests from ctest:\n%s",
                               text_last_lines(build->arena, answer, 5));
    for (size_t i = 0; ok && i < json_array_size(tests); i++)
        ok = add_test(&listing, json_array_get(tests, i), err);
    c_listing_close(&listing.c);
    json_decref(document);
    return ok;
}

static const struct toolchain toolchain = {
    .kind = PROJECT_CMAKE,
    .programs = "cmake|ctest",
    .no_tests = "give the option that turns the project's tests on, as in: killrate run -- "
                "-DPROJECT_BUILD_TESTS=ON",
    .works_in_build = true,
    .configure = configure,
    .build = ctest_build,
    .list = ctest_list,
    .gate = ctest_gate,
};

const struct runner runner_ctest = {
    .name = "ctest",
    .languages = C_LANGUAGES,
    .tool = &toolchain,
    .precedence = 25,
    NATIVE_RUNNER,
};
