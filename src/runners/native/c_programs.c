#include "runners/native/c_programs.h"

#include <string.h>

#include "base/file.h"
#include "runners/native/execution.h"

static void probe(struct c_listing *listing, const char *path)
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
    listing->sanitized = ours && program_is_sanitized(path);
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void json_add_texts(struct arena *arena, struct strings *list, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            LIST_PUSH(arena, list,
                      arena_strdup(arena, json_string_value(json_array_get(array, i))));
}

static bool has_test_word(const char *name)
{
    return strcasestr(name, "test") || strstr(name, "check");
}

/* A program that needs no arguments to be a test may be one, so its main is not mutated. */
static const char *main_file(const struct c_listing *listing, const char *objects,
                             const struct program *program)
{
    struct arena *arena = listing->build->arena;
    bool is_test = program->argv.count == 1 || has_test_word(path_name(*program->argv.items));
    for (size_t i = 0; is_test && i < json_array_size(listing->commands); i++) {
        const json_t *command = json_array_get(listing->commands, i);
        const char *path = json_text_at(command, "file");
        const char *file = path_below(listing->build->tree.root, path);
        if (file && strstr(json_text_at(command, "command"), objects) &&
            program_file_holds(path, "int main"))
            return arena_strdup(arena, file);
    }
    return NULL;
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

struct c_listing c_listing_open(struct build *build, struct catalog *catalog)
{
    const char *path = path_join(build->arena, build->tree.build, "compile_commands.json");
    return (struct c_listing){ .build = build,
                               .catalog = catalog,
                               .commands = json_load_file(path, 0, NULL) };
}

void c_listing_close(struct c_listing *listing)
{
    json_decref(listing->commands);
}

void c_listing_probe(struct c_listing *listing, const char *objects, struct program *program,
                     struct listed_test *test)
{
    drop_gtest_flags(&program->argv);
    probe(listing, program->argv.count ? *program->argv.items : "");
    program->framework = listing->framework;
    program->uncapped = listing->sanitized;
    if (program->argv.count && program->framework == &framework_plain)
        test->file = main_file(listing, objects, program);
    test->is_main = test->file != NULL;
    test->test_code =
        test->file && (has_test_word(path_name(*program->argv.items)) || has_test_word(test->file));
}

bool c_program_is_whole(struct program *program, const struct listed_test *test)
{
    return program->whole || test->disabled || is_whole(program);
}

/* A main that sets GoogleTest's filter itself runs the same cases, whichever one it is asked for.
 */
static bool ignores_filter(const struct c_listing *listing, struct program program)
{
    struct arena *arena = listing->build->arena;
    struct strings names = { 0 };
    if (program.framework != &framework_gtest)
        return false;
    program.last_arguments = (struct strings){ 0 };
    program.framework->select(arena, names, &program.last_arguments);
    return program_list_tests(arena, listing->build, &program, "", &names, &(struct error){ 0 }) &&
           names.count;
}

bool c_listing_add(struct c_listing *listing, struct program program, struct listed_test test,
                   struct error *err)
{
    struct catalog *catalog = listing->catalog;
    program.whole = c_program_is_whole(&program, &test) || ignores_filter(listing, program);
    test.program = catalog_add_program(catalog, program);
    size_t before = catalog->cases.count;
    if (!program.whole &&
        !catalog_list_program(catalog, listing->build, test.program, test.id, err))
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
