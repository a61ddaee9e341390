#include "runners/native/doctests.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "runners/native/execution.h"
#include "runners/native/recording.h"

/* More would make a long argument, so they are chosen by their files. */
enum { MOST_ITEM_FILTERS = 200 };

const char *doctest_name(struct arena *arena, const char *text)
{
    const char *dash = strstr(text, " - "), *number = dash ? strstr(dash, "(line ") : NULL;
    const char *end = number ? strchr(number, ')') : NULL;
    return end ? arena_copy(arena, text, (size_t)(end + 1 - text)) : NULL;
}

/* "src/lib.rs - f (line 1) - compile ... ok" */
static bool parse_name(struct arena *arena, const char *text, struct doctest *doctest)
{
    const char *name = doctest_name(arena, text);
    if (!name)
        return false;
    const char *item = strstr(name, " - ") + strlen(" - "), *rest = text + strlen(name);
    *doctest = (struct doctest){
        .name = name,
        .file = arena_copy(arena, name, (size_t)(strstr(name, " - ") - name)),
        .item = text_trim(arena_copy(arena, item, (size_t)(strstr(item, "(line ") - item))),
        .line = (uint32_t)strtoul(strstr(name, "(line ") + strlen("(line "), NULL, 10),
        .runs = !text_starts_with(rest, " - compile") && !strstr(rest, "... ignored"),
        .failed = strstr(rest, "... FAILED") != NULL,
    };
    return true;
}

static int compare_doctests(const void *left, const void *right)
{
    const struct doctest *a = left, *b = right;
    int by_file = strcmp(a->file, b->file);
    return by_file ? by_file : COMPARE(a->line, b->line);
}

/* Where rustdoc leaves it: "src_lib_rs_1_0/rust_out". */
static const char *persisted(struct arena *arena, const char *folder, struct doctest doctest)
{
    char *name = arena_strdup(arena, doctest.file);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return arena_printf(arena, "%s/%s_%u_0/rust_out", folder, name, doctest.line);
}

/* Has the environment that cargo gives rustdoc for the package in that folder. */
static const char *env_path(const struct build *build, const char *package)
{
    const char *relative = path_relative(build->arena, build->tree.root, package);
    return arena_printf(build->arena, "%s/doctests/%016llx.env", build->tree.build,
                        (unsigned long long)hash_text(relative, 0));
}

/* rustdoc's filters for the wanted doctests; none on the first build, which wants all. Their
 * earlier programs are removed, or one would stand in for a doctest that does not compile now. */
static struct strings clear_wanted(const struct build *build, const char *folder)
{
    struct arena *arena = build->arena;
    struct strings filters = { 0 };
    for (size_t i = 0; build->catalog && i < build->wanted.count; i++) {
        const struct program *program = &build->catalog->programs.items[build->wanted.items[i]];
        struct doctest doctest;
        if (program->framework != &framework_doctest ||
            !parse_name(arena, build->catalog->cases.items[*program->cases.items].name, &doctest))
            continue;
        bool by_item = *doctest.item && build->wanted.count <= MOST_ITEM_FILTERS;
        LIST_PUSH(arena, &filters, by_item ? doctest.item : doctest.file);
        unlink(path_join(arena, folder, path_name(*program->argv.items)));
    }
    strings_sort(&filters);
    return filters;
}

bool doctests_build(struct build *build, struct launch launch, struct doctests *doctests,
                    struct error *err)
{
    struct arena *arena = build->arena;
    const char *folder = path_join(arena, build->tree.build, "doctests"), *output;
    const char *compiled = path_join(arena, folder, "compiled");
    struct strings filters = clear_wanted(build, folder);
    struct recorded_starts starts = { 0 };
    LIST_PUSH(
        arena, &launch.env,
        arena_printf(arena, "KILLRATE_DOCTEST_FILTERS=%s", strings_join(arena, filters, " ")));
    LIST_PUSH(arena, &launch.env, arena_printf(arena, "KILLRATE_DOCTESTS=%s", compiled));
    folder_remove(compiled);
    bool ok = folder_make(compiled, err) && recording_step(build, launch, &output, &starts, err);
    for (size_t i = 0; ok && i < starts.count; i++)
        ok = recording_save_env(env_path(build, starts.items[i].program), starts.items[i].env, err);
    if (!ok)
        return false;
    struct strings lines = text_split(arena, output, '\n');
    struct doctest found;
    for (size_t i = 0; i < lines.count; i++)
        if (text_starts_with(lines.items[i], "test ") &&
            parse_name(arena, lines.items[i] + strlen("test "), &found))
            LIST_PUSH(arena, doctests, found);
    /* A doctest that does not compile is a red test, and no reason to measure nothing. */
    build->failed &= !doctests->count;
    sort_items(doctests->items, doctests->count, sizeof found, compare_doctests);
    struct map places = { 0 };
    for (size_t i = 0; i < doctests->count; i++) {
        struct doctest *doctest = &doctests->items[i];
        const char *item = arena_printf(arena, "%s - %s", doctest->file, doctest->item);
        map_put(arena, &places, item, map_get(&places, item) + 1);
        doctest->program =
            arena_printf(arena, "%s/%016llx-%u", folder, (unsigned long long)hash_text(item, 0),
                         map_get(&places, item));
        const char *program = persisted(arena, compiled, *doctest);
        unlink(doctest->program);
        if (link(program, doctest->program) != 0 && errno != ENOENT)
            return FAIL_SYSTEM(err, "cannot make '%s'", doctest->program);
    }
    return true;
}

void doctest_add(const struct build *build, struct catalog *catalog, struct doctest doctest,
                 const char *package)
{
    struct arena *arena = catalog->arena;
    const char *path = path_normalize(arena, path_join(arena, build->base, doctest.file));
    /* It could start one of the project's programs, or load one of its libraries. */
    bool needs_more = program_file_holds(doctest.program, "execvp") ||
                      program_file_holds(doctest.program, "dlopen");
    struct program program = { .framework = &framework_doctest,
                               .env_file = env_path(build, package),
                               .folder = package,
                               .target = needs_more ? NULL : DOCTESTS_FLAG,
                               .whole = true,
                               .unordered = true,
                               .inverted = doctest.failed && file_exists(doctest.program) };
    LIST_PUSH(arena, &program.argv, doctest.program);
    if (doctest.runs)
        catalog_add_case(catalog,
                         (struct listed_test){ .id = doctest.name,
                                               .name = doctest.name,
                                               .file = path_below(build->tree.root, path),
                                               .line = doctest.line,
                                               .program = catalog_add_program(catalog, program) });
}
