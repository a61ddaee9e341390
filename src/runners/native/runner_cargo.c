/* Cargo: one program for each target with tests, and one for each doctest. A test's id is
 * "src/lib.rs::module::name", after its target's root file; a doctest keeps rustdoc's name. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/doctests.h"
#include "runners/native/execution.h"
#include "runners/native/gates.h"
#include "runners/native/native.h"

/* Each of these narrows `cargo test` to targets that have no doctests. */
#define TARGET_FLAGS "--lib|--bin|--bins|--test|--tests|--example|--examples|--all-targets"

struct target {
    const char *name, *program, *manifest;
};

struct notes {
    LIST_OF(struct target) targets;
    struct strings libraries; /* the manifests of the packages that may have doctests */
    struct strings env;       /* what cargo would tell every test */
    const char *dependencies; /* the folder with the shared libraries that it built */
    struct doctests doctests;
};

static struct launch cargo_test(const struct build *build)
{
    struct arena *arena = build->arena;
    struct launch launch = build_launch(build, "cargo", "test", "--color=never", NULL);
    strings_extend(arena, &launch.argv, build->arguments);
    strings_add(arena, &launch.env,
                arena_printf(arena, "CARGO_TARGET_DIR=%s/target", build->tree.build),
                arena_printf(arena, "CARGO_BUILD_BUILD_DIR=%s/target", build->tree.build),
                arena_printf(arena, "RUSTC_WRAPPER=%s/rustc.sh", build->adapter),
                "CARGO_PROFILE_DEV_DEBUG=0", "CARGO_PROFILE_TEST_DEBUG=0", NULL);
    if (build->tree.kind == TREE_SWITCHED)
        strings_add(arena, &launch.env, "CARGO_INCREMENTAL=0",
                    arena_printf(arena, "KILLRATE_SWITCH_CRATE=%s", build->adapter), NULL);
    return launch;
}

static bool add_switch(struct build *build, struct workspace *workspace, const char **import,
                       struct error *err)
{
    (void)workspace;
    *import = NULL;
    const char *crate = path_join(build->arena, build->adapter, "libkillrate_switch.rlib"),
               *ignored;
    return file_exists(crate) ||
           build_query(build,
                       build_launch(build, "rustc", "--edition=2021", "--crate-type=rlib", "-O",
                                    "-Ccodegen-units=1", "--crate-name=killrate_switch", "-o",
                                    crate, path_join(build->arena, build->adapter, "switch.rs"),
                                    NULL),
                       "building the switch", &ignored, err);
}

static const char *copy_at(struct arena *arena, const json_t *object, const char *key)
{
    return arena_strdup(arena, json_string_value(json_object_get(object, key)));
}

static bool read_artifact(struct build *build, const json_t *artifact, struct error *err)
{
    struct arena *arena = build->arena;
    struct notes *notes = build->notes;
    const json_t *target = json_object_get(artifact, "target");
    const char *manifest = copy_at(arena, artifact, "manifest_path");
    const char *source = copy_at(arena, target, "src_path");
    const char *program = copy_at(arena, artifact, "executable");
    if (!manifest || !source || !path_below(build->tree.top, manifest))
        return true;
    if (json_is_true(json_object_get(target, "doctest")))
        LIST_PUSH(arena, &notes->libraries, manifest);
    if (!program)
        return true;
    if (!json_is_true(json_object_get(json_object_get(artifact, "profile"), "test"))) {
        LIST_PUSH(
            arena, &notes->env,
            arena_printf(arena, "CARGO_BIN_EXE_%s=%s", copy_at(arena, target, "name"), program));
        return true;
    }
    const char *name = path_relative(arena, build->tree.root, path_normalize(arena, source));
    const char *link = arena_printf(arena, "%s/%016llx", build->tree.build,
                                    (unsigned long long)hash_text(name, 0));
    notes->dependencies = path_folder(arena, program);
    LIST_PUSH(arena, &notes->targets, (struct target){ name, link, manifest });
    return build_link(program, link, err);
}

static bool wants_doctests(const struct build *build)
{
    const struct notes *notes = build->notes;
    for (size_t i = 0; build->catalog && i < build->wanted.count; i++)
        if (text_equal(build->catalog->programs.items[build->wanted.items[i]].target,
                       DOCTESTS_TARGET))
            return true;
    return !build->catalog && notes->libraries.count && !build_has_argument(build, TARGET_FLAGS);
}

static bool build_tree(struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    struct notes *notes = build->notes = ARENA_NEW(arena, struct notes);
    struct launch launch = cargo_test(build);
    strings_add(arena, &launch.argv, "--no-run",
                "--message-format=json-render-diagnostics,json-diagnostic-short", NULL);
    const char *output;
    bool ok = build_step(build, launch, &output, err);
    if (!ok || build->failed)
        return ok;
    struct strings lines = text_split(arena, output, '\n');
    for (size_t i = 0; ok && i < lines.count; i++) {
        json_t *message = *lines.items[i] == '{' ? json_loads(lines.items[i], 0, NULL) : NULL;
        ok = read_artifact(build, message, err);
        json_decref(message);
    }
    if (!ok || !wants_doctests(build))
        return ok;
    launch = cargo_test(build);
    strings_add(arena, &launch.argv, "--doc", "--no-fail-fast", NULL);
    return doctests_build(build, launch, &notes->doctests, err);
}

static struct program program_of(const struct build *build, const char *manifest)
{
    struct arena *arena = build->arena;
    const struct notes *notes = build->notes;
    struct program program = { .folder = path_folder(arena, manifest) };
    strings_extend(arena, &program.env, notes->env);
    strings_add(arena, &program.env, arena_printf(arena, "CARGO_MANIFEST_PATH=%s", manifest),
                arena_printf(arena, "CARGO_MANIFEST_DIR=%s", program.folder), NULL);
    return program;
}

/* The innermost package that holds the file. */
static const char *manifest_of(const struct build *build, const char *file)
{
    const struct notes *notes = build->notes;
    const char *path = path_join(build->arena, build->base, file), *best = NULL;
    for (size_t i = 0; i < notes->libraries.count; i++) {
        const char *manifest = notes->libraries.items[i];
        if (path_below(path_folder(build->arena, manifest), path) &&
            (!best || strlen(manifest) > strlen(best)))
            best = manifest;
    }
    return best ? best : *notes->libraries.items;
}

/* Finds the workspace's root, and the libraries that tests of macros load. */
static bool ask_folders(struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    struct notes *notes = build->notes;
    const char *manifest, *libraries, *before = getenv("LD_LIBRARY_PATH");
    if (!build_query(build,
                     build_launch(build, "cargo", "locate-project", "--workspace",
                                  "--message-format=plain", NULL),
                     "cargo locate-project", &manifest, err) ||
        !build_query(build, build_launch(build, "rustc", "--print", "target-libdir", NULL), "rustc",
                     &libraries, err))
        return false;
    build->base = path_folder(arena, manifest);
    strings_add(arena, &notes->env,
                arena_printf(arena, "CARGO=%s", path_find_program(arena, "cargo")),
                arena_printf(arena, "LD_LIBRARY_PATH=%s:%s%s%s",
                             notes->dependencies ? notes->dependencies : build->tree.build,
                             text_trim(arena_strdup(arena, libraries)), before ? ":" : "",
                             before ? before : ""),
                NULL);
    return true;
}

static int compare_targets(const void *a, const void *b)
{
    return strcmp(((const struct target *)a)->name, ((const struct target *)b)->name);
}

static bool add_target(struct build *build, struct catalog *catalog, struct target target,
                       struct error *err)
{
    struct program program = program_of(build, target.manifest);
    LIST_PUSH(build->arena, &program.argv, target.program);
    program.whole =
        !program_file_holds(target.program, framework_libtest.mark); /* harness = false */
    program.framework = program.whole ? &framework_plain : &framework_libtest;
    uint32_t place = catalog_add_program(catalog, program);
    size_t first = catalog->cases.count;
    if (program.whole)
        catalog_add_case(catalog, (struct listed_test){ .id = target.name, .program = place });
    else if (!catalog_list_program(catalog, build, place, target.name, err))
        return false;
    for (size_t i = first; i < catalog->cases.count; i++)
        catalog->cases.items[i].file = target.name;
    return true;
}

static bool list(struct build *build, struct catalog *catalog, struct error *err)
{
    struct notes *notes = build->notes;
    cargo_check_members(build);
    bool ok = ask_folders(build, err);
    sort_items(notes->targets.items, notes->targets.count, sizeof(struct target), compare_targets);
    for (size_t i = 0; ok && i < notes->targets.count; i++)
        ok = add_target(build, catalog, notes->targets.items[i], err);
    for (size_t i = 0; ok && i < notes->doctests.count; i++)
        doctest_add(build, catalog, notes->doctests.items[i],
                    program_of(build, manifest_of(build, notes->doctests.items[i].file)));
    return ok;
}

static const struct toolchain toolchain = {
    .markers = "Cargo.toml",
    .programs = "cargo|rustc",
    .no_tests = "check that 'cargo test' finds some, and give any --features after --",
    .add_switch = add_switch,
    .build = build_tree,
    .list = list,
    .gate = cargo_gate,
};

const struct runner runner_cargo = {
    .name = "cargo",
    .languages = "rust",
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
