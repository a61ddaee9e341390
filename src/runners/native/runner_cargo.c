/* Cargo: one program for each target with tests, and one for each doctest. A test's id is
 * "src/lib.rs::module::name", after its target's root file; a doctest keeps rustdoc's name. */
#include <string.h>

#include "base/file.h"
#include "runners/native/cargo_build.h"
#include "runners/native/cargo_dependencies.h"
#include "runners/native/cargo_linked.h"
#include "runners/native/cargo_places.h"
#include "runners/native/execution.h"
#include "runners/native/gates.h"
#include "runners/native/native.h"

static int compare_targets(const void *a, const void *b)
{
    return strcmp(((const struct cargo_target *)a)->name, ((const struct cargo_target *)b)->name);
}

/* Those that choose tests. The rest say how to run and report them, which killrate decides. */
static struct strings choosing_arguments(struct arena *arena, struct strings given)
{
    struct strings kept = { 0 };
    for (size_t i = 0; i < given.count; i++) {
        const char *word = given.items[i];
        if (text_in_list("--test-threads|--format|--color|--logfile|--shuffle-seed|-Z", '|', word))
            i++;
        else if (text_equal(word, "--skip") && i + 1 < given.count)
            strings_add(arena, &kept, word, given.items[++i], NULL);
        else if (*word != '-' || text_starts_with(word, "--skip=") ||
                 text_in_list("--exact|--ignored|--include-ignored", '|', word))
            LIST_PUSH(arena, &kept, word);
    }
    return kept;
}

/* Whether building just that target leaves no product as it was on other code. */
static bool renews_products(const struct cargo_notes *notes, struct cargo_target target)
{
    for (size_t i = 0; i < notes->products.count; i++)
        if (!target.is_integration || !text_equal(notes->products.items[i], target.manifest))
            return false;
    return true;
}

static bool add_target(struct build *build, struct catalog *catalog, struct cargo_target target,
                       struct error *err)
{
    struct program program = { .folder = target.start->folder,
                               .env_file = recording_env_path(build->arena, target.link),
                               .target =
                                   renews_products(build->notes, target) ? target.flag : NULL };
    struct strings given = target.start->arguments;
    program.whole = cargo_target_is_whole(&target);
    /* CARGO_TARGET_TMPDIR is compiled in. */
    const char *temp = path_join(build->arena, cargo_target_folder(build), "tmp");
    program.temp = program_file_holds(target.built, temp) ? temp : NULL;
    program.sharing = program.temp ? SHARES_NO_RESOURCE : SHARES_ALL;
    LIST_PUSH(build->arena, &program.argv, target.link);
    strings_extend(build->arena, &program.argv,
                   program.whole ? given : choosing_arguments(build->arena, given));
    program.framework = program.whole ? &framework_plain : &framework_libtest;
    uint32_t place = catalog_add_program(catalog, program);
    size_t first = catalog->cases.count;
    if (program.whole)
        catalog_add_case(catalog, (struct listed_test){ .id = target.name, .program = place });
    else if (!catalog_list_program(catalog, build, place, target.name, err))
        return false;
    for (size_t i = first; i < catalog->cases.count; i++)
        catalog->cases.items[i].file = target.file;
    return program.whole || catalog->cases.count == first ||
           cargo_place_tests(build, catalog, place, target.name, err);
}

/* The root file of an integration test is a part of another program only as a module of it, and
 * then stands in the list that rustc writes beside that program. `built` is NULL for a doctest. */
static struct ids find_unlinked(const struct build *build, const char *built)
{
    const struct cargo_notes *notes = build->notes;
    struct bytes sources = { "", 0 };
    struct ids unlinked = { 0 };
    if (built && !file_read(build->arena, arena_printf(build->arena, "%s.d", built), &sources,
                            &(struct error){ 0 }))
        return unlinked;
    for (size_t i = 0; i < notes->targets.count; i++) {
        const struct cargo_target *other = &notes->targets.items[i];
        uint32_t f = map_get(&build->suite->matrix->file_paths, other->file);
        if (other->is_integration && f != NOT_FOUND && !strchr(other->file, ' ') &&
            !strstr(sources.data, path_name(other->file)))
            ids_insert(build->arena, &unlinked, f);
    }
    return unlinked;
}

static bool list(struct build *build, struct catalog *catalog, struct error *err)
{
    struct cargo_notes *notes = build->notes;
    cargo_check_members(build);
    bool ok = cargo_settle_merging(build, catalog, err);
    sort_items(notes->targets.items, notes->targets.count, sizeof(struct cargo_target),
               compare_targets);
    for (size_t i = 0; ok && i < notes->targets.count; i++)
        ok = add_target(build, catalog, notes->targets.items[i], err);
    for (size_t i = 0; ok && i < notes->doctests.count; i++)
        doctest_add(build, catalog, notes->doctests.items[i], notes->products.count);
    for (size_t p = 0; ok && p < catalog->programs.count; p++)
        catalog->programs.items[p].unlinked =
            find_unlinked(build, p < notes->targets.count ? notes->targets.items[p].built : NULL);
    return ok && cargo_add_unlinked(build, catalog, err);
}

static const struct toolchain toolchain = {
    .kind = PROJECT_CARGO,
    .programs = "cargo|rustc|bash",
    .no_tests = "check that 'cargo test' finds some, and give any --features after --",
    .build_mark = "target/.rustc_info.json",
    .skip_arguments = "-- -- --skip",
    .add_switch = cargo_add_switch,
    .build = cargo_build,
    .list = list,
    .gate = cargo_gate,
};

const struct runner runner_cargo = {
    .name = "cargo",
    .languages = "rust",
    .tool = &toolchain,
    .precedence = 30,
    NATIVE_RUNNER,
};
