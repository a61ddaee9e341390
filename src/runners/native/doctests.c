#include "runners/native/doctests.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "runners/native/execution.h"
#include "runners/native/merged_doctests.h"
#include "runners/native/recording.h"

/* More would make a long argument, so they are chosen by their files. */
enum { MOST_ITEM_FILTERS = 200 };
/* So few are compiled sooner one by one than all are together. */
enum { MOST_COMPILED_SINGLY = 9 };
enum { TRY_LIMIT_MS = 30000 };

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

/* How rustdoc was started for the innermost package that holds the file. */
static const struct recorded_start *start_for(const struct build *build,
                                              struct recorded_starts starts, const char *file)
{
    const char *path = path_join(build->arena, build->base, file);
    const struct recorded_start *best = NULL;
    for (size_t i = 0; i < starts.count; i++)
        if (path_below(starts.items[i].program, path) &&
            (!best || strlen(starts.items[i].program) > strlen(best->program)))
            best = &starts.items[i];
    return best ? best : starts.items;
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

/* A word for rustdoc's --merge-doctests. An empty one leaves it to the crate's edition. */
static const char *merge_choice(const struct build *build, bool may_merge)
{
    size_t wanted = 0;
    for (size_t i = 0; build->catalog && i < build->wanted.count; i++)
        wanted +=
            build->catalog->programs.items[build->wanted.items[i]].framework == &framework_doctest;
    bool are_few =
        build->catalog && build->tree.kind == TREE_PLAIN && wanted <= MOST_COMPILED_SINGLY;
    return are_few ? "no" : may_merge ? "auto" : "";
}

static void read_report(struct arena *arena, const char *output, struct doctests *doctests)
{
    struct strings lines = text_split(arena, output, '\n');
    struct doctest found;
    for (size_t i = 0; i < lines.count; i++)
        if (text_starts_with(lines.items[i], "test ") &&
            parse_name(arena, lines.items[i] + strlen("test "), &found))
            LIST_PUSH(arena, doctests, found);
    sort_items(doctests->items, doctests->count, sizeof found, compare_doctests);
}

/* The names are paths from where rustdoc runs, so in any other folder two may have the same. */
static bool check_folders(const struct build *build, struct recorded_starts starts,
                          struct error *err)
{
    for (size_t i = 0; i < starts.count; i++)
        if (!text_equal(starts.items[i].folder, build->base)) {
            error_set(err, ERROR_INPUT,
                      "cargo does not name the doctests of '%s' from the workspace's root",
                      path_relative(build->arena, build->tree.root, starts.items[i].program));
            return FAIL_HINT(err, "use Rust 1.72 or newer, or leave doctests out with -- --tests");
        }
    return true;
}

/* Puts its program at the path that it has in every build, and its environment beside that. */
static bool keep_program(const struct build *build, const char *compiled,
                         const struct merged_doctests *merged, const struct recorded_start *start,
                         struct doctest *doctest, struct error *err)
{
    struct arena *arena = build->arena;
    uint32_t place = map_get(&merged->places, doctest->name);
    const struct merged_doctest *shared = place == NOT_FOUND ? NULL : &merged->all.items[place];
    struct strings env = { 0 };
    doctest->is_merged = shared != NULL;
    strings_extend(arena, &env, start->env);
    strings_add(arena, &env, shared ? shared->setting : NULL, NULL);
    unlink(doctest->program);
    if (link(shared ? shared->program : persisted(arena, compiled, *doctest), doctest->program) &&
        errno != ENOENT)
        return FAIL_SYSTEM(err, "cannot make '%s'", doctest->program);
    return recording_save_env(recording_env_path(arena, doctest->program), env, err);
}

bool doctests_build(struct build *build, struct launch launch, bool may_merge,
                    struct doctests *doctests, struct error *err)
{
    struct arena *arena = build->arena;
    const char *folder = path_join(arena, build->tree.build, "doctests"), *output;
    const char *compiled = path_join(arena, folder, "compiled");
    struct strings filters = clear_wanted(build, folder);
    struct recorded_starts starts = { 0 };
    struct merged_doctests merged = { 0 };
    *doctests = (struct doctests){ 0 };
    strings_add(
        arena, &launch.env,
        arena_printf(arena, "KILLRATE_DOCTEST_FILTERS=%s", strings_join(arena, filters, " ")),
        arena_printf(arena, "KILLRATE_DOCTEST_MERGE=%s", merge_choice(build, may_merge)),
        arena_printf(arena, "KILLRATE_DOCTESTS=%s", compiled), NULL);
    folder_remove(compiled);
    if (!folder_make(compiled, err) || !recording_step(build, launch, &output, &starts, err) ||
        !merged_doctests_read(arena, compiled, &merged, err))
        return false;
    if (starts.count)
        read_report(arena, output, doctests);
    if (doctests->count && !check_folders(build, starts, err))
        return false;
    /* A doctest that does not compile is a red test, and no reason to measure nothing. */
    build->failed &= !doctests->count;
    struct map places = { 0 };
    for (size_t i = 0; i < doctests->count; i++) {
        struct doctest *doctest = &doctests->items[i];
        const struct recorded_start *start = start_for(build, starts, doctest->file);
        const char *item = arena_printf(arena, "%s - %s", doctest->file, doctest->item);
        map_put(arena, &places, item, map_get(&places, item) + 1);
        doctest->package = start->program;
        doctest->program =
            arena_printf(arena, "%s/%016llx-%u", folder, (unsigned long long)hash_text(item, 0),
                         map_get(&places, item));
        if (!keep_program(build, compiled, &merged, start, doctest, err))
            return false;
    }
    return true;
}

static bool must_fail(struct doctest doctest)
{
    return doctest.failed && file_exists(doctest.program);
}

bool doctests_try_merged(const struct build *build, struct doctests doctests, bool *pass,
                         struct error *err)
{
    struct arena *arena = build->arena;
    *pass = true;
    for (size_t i = 0; *pass && i < doctests.count; i++) {
        struct doctest doctest = doctests.items[i];
        if (!doctest.is_merged || !doctest.runs)
            continue;
        struct launch launch = build_launch(build, doctest.program, NULL);
        struct process_result result;
        launch.folder = doctest.package;
        launch.timeout_ms = TRY_LIMIT_MS;
        strings_extend(arena, &launch.env,
                       recording_load_env(arena, recording_env_path(arena, doctest.program)));
        if (!process_run(arena, &launch, &result, err))
            return false;
        *pass = result.end == PROCESS_EXITED && (result.code != 0) == must_fail(doctest);
    }
    return true;
}

void doctest_add(const struct build *build, struct catalog *catalog, struct doctest doctest,
                 bool has_products)
{
    struct arena *arena = catalog->arena;
    const char *path = path_normalize(arena, path_join(arena, build->base, doctest.file));
    /* It could start one of the project's programs, or load one of its libraries. */
    bool needs_more = has_products && (program_file_holds(doctest.program, "execvp") ||
                                       program_file_holds(doctest.program, "dlopen"));
    struct program program = { .framework = &framework_doctest,
                               .env_file = recording_env_path(arena, doctest.program),
                               .folder = doctest.package,
                               .target = needs_more ? NULL : DOCTESTS_FLAG,
                               .whole = true,
                               .unordered = true,
                               .inverted = must_fail(doctest) };
    LIST_PUSH(arena, &program.argv, doctest.program);
    if (doctest.runs)
        catalog_add_case(catalog,
                         (struct listed_test){ .id = doctest.name,
                                               .name = doctest.name,
                                               .file = path_below(build->tree.root, path),
                                               .line = doctest.line,
                                               .program = catalog_add_program(catalog, program) });
}
