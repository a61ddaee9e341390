#include "runners/native/doctests.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "runners/native/recording.h"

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
    *doctest = (struct doctest){
        .name = name,
        .file = arena_copy(arena, name, (size_t)(strstr(name, " - ") - name)),
        .line = (uint32_t)strtoul(strstr(name, "(line ") + strlen("(line "), NULL, 10),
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

/* As rustdoc names it; NULL for a program that is no doctest. */
static const char *file_of(const struct build *build, uint32_t place)
{
    const struct program *program = &build->catalog->programs.items[place];
    struct doctest doctest;
    return program->framework == &framework_doctest &&
                   parse_name(build->arena, build->catalog->cases.items[*program->cases.items].name,
                              &doctest)
               ? doctest.file
               : NULL;
}

/* The files of the wanted doctests; none on the first build, which wants all. Their earlier
 * programs are removed, or one would stand in for a doctest that does not compile now. */
static struct strings clear_wanted(const struct build *build, const char *folder)
{
    struct arena *arena = build->arena;
    struct strings files = { 0 };
    if (!build->catalog)
        return files;
    for (size_t i = 0; i < build->wanted.count; i++)
        strings_add(arena, &files, file_of(build, build->wanted.items[i]), NULL);
    strings_sort(&files);
    for (uint32_t p = 0; p < build->catalog->programs.count; p++) {
        const char *file = file_of(build, p), *built = NULL;
        const char *link = path_name(*build->catalog->programs.items[p].argv.items);
        if (file && strings_contain(files, file))
            built = path_real(arena, path_join(arena, folder, link));
        if (built)
            unlink(built);
    }
    return files;
}

bool doctests_build(struct build *build, struct launch launch, struct doctests *doctests,
                    struct error *err)
{
    struct arena *arena = build->arena;
    const char *folder = path_join(arena, build->tree.build, "doctests"), *output;
    struct strings files = clear_wanted(build, folder);
    struct recorded_starts starts = { 0 };
    LIST_PUSH(arena, &launch.env,
              arena_printf(arena, "KILLRATE_DOCTEST_FILES=%s", strings_join(arena, files, " ")));
    LIST_PUSH(arena, &launch.env, arena_printf(arena, "KILLRATE_DOCTESTS=%s", folder));
    bool ok = folder_make(folder, err) && recording_step(build, launch, &output, &starts, err);
    for (size_t i = 0; ok && i < starts.count; i++)
        ok = recording_save_env(env_path(build, starts.items[i].program), starts.items[i].env, err);
    if (!ok)
        return false;
    struct strings lines = text_split(arena, output, '\n');
    struct doctest found;
    for (size_t i = 0; i < lines.count; i++)
        if (text_starts_with(lines.items[i], "test ") &&
            parse_name(arena, lines.items[i] + strlen("test "), &found) &&
            (!files.count || strings_contain(files, found.file)))
            LIST_PUSH(arena, doctests, found);
    /* A doctest that does not compile is a red test, and no reason to measure nothing. */
    build->failed &= !doctests->count;
    sort_items(doctests->items, doctests->count, sizeof found, compare_doctests);
    for (size_t i = 0, place = 0; i < doctests->count; i++) {
        struct doctest *doctest = &doctests->items[i];
        place = i && text_equal(doctest[-1].file, doctest->file) ? place + 1 : 0;
        doctest->program = arena_printf(arena, "%s/%016llx-%zu", folder,
                                        (unsigned long long)hash_text(doctest->file, 0), place);
        if (!build_link(persisted(arena, folder, *doctest), doctest->program, err))
            return false;
    }
    return true;
}

/* The line that opens it: "/// ```should_panic". */
static const char *fence_of(struct arena *arena, const char *path, uint32_t line)
{
    struct bytes content;
    struct error ignored;
    if (!file_read(arena, path, &content, &ignored))
        return "";
    struct strings lines = text_split(arena, content.data, '\n');
    const char *fence = line && line <= lines.count ? strpbrk(lines.items[line - 1], "`~") : NULL;
    return fence ? fence : "";
}

void doctest_add(const struct build *build, struct catalog *catalog, struct doctest doctest,
                 const char *package)
{
    struct arena *arena = catalog->arena, *scratch = arena_new();
    const char *path = path_normalize(arena, path_join(arena, build->base, doctest.file));
    const char *fence = fence_of(scratch, path, doctest.line);
    bool runs = !strstr(fence, "no_run") && !strstr(fence, "compile_fail") &&
                (!strstr(fence, "ignore") || file_exists(doctest.program));
    struct program program = { .framework = &framework_doctest,
                               .env_file = env_path(build, package),
                               .folder = package,
                               .target = DOCTESTS_TARGET,
                               .whole = true,
                               .unordered = true,
                               .inverted = strstr(fence, "should_panic") != NULL };
    LIST_PUSH(arena, &program.argv, doctest.program);
    if (runs)
        catalog_add_case(catalog,
                         (struct listed_test){ .id = doctest.name,
                                               .name = doctest.name,
                                               .file = path_below(build->tree.root, path),
                                               .line = doctest.line,
                                               .program = catalog_add_program(catalog, program) });
    arena_free(scratch);
}
