#include "runners/native/cargo_build.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/cargo_borrow.h"
#include "runners/native/cargo_dependencies.h"
#include "runners/native/cargo_incremental.h"

/* Our flags come first, since the user's may end with some for the programs. */
static struct launch cargo_test(const struct build *build, struct strings flags)
{
    struct arena *arena = build->arena;
    struct launch launch = build_launch(build, "cargo", "test", "--color=never", NULL);
    strings_extend(arena, &launch.argv, flags);
    strings_add(arena, &launch.argv,
                build_has_argument(build, "--no-fail-fast") ? NULL : "--no-fail-fast", NULL);
    strings_extend(arena, &launch.argv, build->arguments);
    LIST_PUSH(arena, &launch.env, arena_printf(arena, "RUSTDOC=%s/rustdoc.sh", build->adapter));
    cargo_add_target_env(build, &launch.env);
    const char *incremental = cargo_incremental_folder(build);
    if (incremental)
        LIST_PUSH(arena, &launch.env, arena_printf(arena, "KILLRATE_INCREMENTAL=%s", incremental));
    if (build->tree.kind == TREE_SWITCHED)
        LIST_PUSH(arena, &launch.env,
                  arena_printf(arena, "KILLRATE_SWITCH_CRATE=%s", build->adapter));
    return launch;
}

/* The switch of a `const fn` needs an unstable feature. A compiler that has it in another form gets
 * the switch without, and then refuses it in those functions. */
bool cargo_add_switch(struct build *build, struct workspace *workspace, const char **import,
                      struct error *err)
{
    static const char *const forms[] = { "--cfg=constant", "--cfg=plain" };
    (void)workspace;
    *import = NULL;
    const char *crate = path_join(build->arena, build->adapter, "libkillrate_switch.rlib"),
               *ignored;
    bool built = file_exists(crate);
    for (size_t i = 0; !built && i < COUNT_OF(forms); i++) {
        struct launch launch =
            build_launch(build, "rustc", "--edition=2021", "--crate-type=rlib", "-O", forms[i],
                         "-Ccodegen-units=1", "--crate-name=killrate_switch", "-o", crate,
                         path_join(build->arena, build->adapter, "switch.rs"), NULL);
        LIST_PUSH(build->arena, &launch.env, "RUSTC_BOOTSTRAP=1");
        built = build_query(build, launch, "building the switch", &ignored, err);
    }
    return built;
}

static void read_artifact(struct build *build, const json_t *artifact)
{
    struct arena *arena = build->arena;
    struct cargo_notes *notes = build->notes;
    const json_t *target = json_object_get(artifact, "target");
    const char *manifest = json_string_value(json_object_get(artifact, "manifest_path"));
    const char *package = json_string_value(json_object_get(artifact, "package_id"));
    if (!manifest || !package || !json_is_array(json_object_get(artifact, "filenames")))
        return;
    bool is_fresh = json_is_true(json_object_get(artifact, "fresh"));
    if (!path_below(build->tree.top, manifest) || !strstr(package, "path+file:")) {
        notes->has_dependencies = true;
        notes->compiled_dependencies |= !is_fresh;
        return;
    }
    notes->spared_own |= is_fresh;
    const char *kind = cargo_target_kind(target);
    const json_t *types = json_object_get(target, "crate_types");
    bool is_test = json_is_true(json_object_get(json_object_get(artifact, "profile"), "test"));
    bool is_product = json_is_string(json_object_get(artifact, "executable"));
    for (size_t i = 0; i < json_array_size(types); i++)
        is_product |= text_equal(json_string_value(json_array_get(types, i)), "cdylib");
    if (is_product && !is_test)
        LIST_PUSH(arena, &notes->products,
                  text_equal(kind, "bin") ? arena_strdup(arena, manifest) : "");
    cargo_targets_add(build, &notes->targets, artifact);
}

/* Makes the recorder cargo's runner for every platform that Rust has a library for. A variable
 * wins over the user's own runner. Cargo splits it at spaces, so the recorder is found on PATH. */
static bool add_recorder(struct build *build, struct launch *launch, struct error *err)
{
    struct arena *arena = build->arena;
    const char *saved = path_join(arena, build->adapter, "runners"), *answer;
    struct strings settings = recording_load_env(arena, saved), platforms = { 0 };
    if (!settings.count) {
        if (!build_query(build, build_launch(build, "rustc", "--print", "sysroot", NULL), "rustc",
                         &answer, err))
            return false;
        const char *folder =
            path_join(arena, text_trim(arena_strdup(arena, answer)), "lib/rustlib");
        if (!folder_list(arena, folder, &platforms, err))
            return false;
        for (size_t i = 0; i < platforms.count; i++) {
            char *name = arena_strdup(arena, platforms.items[i]);
            for (char *at = name; *at; at++)
                *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
            if (file_is_folder(arena_printf(arena, "%s/%s/lib", folder, platforms.items[i])))
                LIST_PUSH(arena, &settings,
                          arena_printf(arena, "CARGO_TARGET_%s_RUNNER=" RECORDER, name));
        }
        if (!recording_save_env(saved, settings, err))
            return false;
    }
    strings_extend(arena, &launch->env, settings);
    LIST_PUSH(arena, &launch->env,
              arena_printf(arena, "PATH=%s:%s", getenv("PATH"), build->adapter));
    return true;
}

static bool keep_target(const struct build *build, struct cargo_target *target, struct error *err)
{
    const struct cargo_notes *notes = build->notes;
    for (size_t i = 0; i < notes->starts.count; i++)
        if (text_equal(notes->starts.items[i].program, target->built))
            target->start = &notes->starts.items[i];
    if (!target->start) {
        error_set(err, ERROR_INPUT, "'cargo test' did not start the tests of '%s'", target->name);
        return FAIL_HINT(err, "leave out --no-run, and any runner that --config names");
    }
    return build_link(target->built, target->link, err) &&
           recording_save_env(recording_env_path(build->arena, target->link), target->start->env,
                              err);
}

static bool wants_doctests(const struct build *build)
{
    const struct cargo_notes *notes = build->notes;
    for (size_t i = 0; build->catalog && i < build->wanted.count; i++)
        if (build->catalog->programs.items[build->wanted.items[i]].framework == &framework_doctest)
            return true;
    return !build->catalog && notes->has_doctests;
}

/* The flags that build just the wanted programs; none where all must be built. */
static struct strings narrowing_flags(const struct build *build)
{
    struct strings flags = { 0 };
    bool narrows =
        build->catalog && build->tree.kind == TREE_PLAIN && !cargo_targets_are_chosen(build);
    for (size_t i = 0; narrows && i < build->wanted.count; i++) {
        const char *flag = build->catalog->programs.items[build->wanted.items[i]].target;
        narrows = flag != NULL;
        if (narrows && !text_equal(flag, DOCTESTS_FLAG))
            LIST_PUSH(build->arena, &flags, flag);
    }
    strings_sort(&flags);
    /* It goes with no other, and builds only what doctests are linked to. */
    if (!flags.count)
        LIST_PUSH(build->arena, &flags, DOCTESTS_FLAG);
    return narrows ? flags : (struct strings){ 0 };
}

static bool build_targets(struct build *build, struct strings flags, struct error *err)
{
    struct arena *arena = build->arena;
    struct cargo_notes *notes = build->notes = ARENA_NEW(arena, struct cargo_notes);
    LIST_PUSH(arena, &flags, "--message-format=json-render-diagnostics,json-diagnostic-short");
    struct launch launch = cargo_test(build, flags);
    if (!add_recorder(build, &launch, err) ||
        !recording_step(build, launch, &notes->messages, &notes->starts, err))
        return false;
    for (size_t i = 0; i < notes->starts.count; i++)
        notes->has_doctests |= file_is_folder(notes->starts.items[i].program);
    struct strings lines = text_split(arena, notes->messages, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        json_t *message = *lines.items[i] == '{' ? json_loads(lines.items[i], 0, NULL) : NULL;
        read_artifact(build, message);
        json_decref(message);
    }
    return true;
}

/* Only dependencies may come from another build, and such a build must not be why the clean one
 * fails. Nor may a flag, which can bring in a target of another package that was never built. */
static bool build_on_dependencies(struct build *build, struct error *err)
{
    enum cargo_source source = cargo_dependencies_take(build);
    struct strings flags = narrowing_flags(build);
    if (!build_targets(build, flags, err))
        return false;
    const struct cargo_notes *notes = build->notes;
    if (source == CARGO_FROM_USER)
        cargo_borrow_prune(build, cargo_target_folder(build), notes->messages);
    if ((build->failed && cargo_incremental_give_up(build)) ||
        (source && (notes->spared_own || (build->failed && !build->catalog))))
        folder_remove(cargo_target_folder(build));
    else if (!build->failed || !flags.count)
        return true;
    build->failed = false;
    build->log = NULL;
    return build_targets(build, (struct strings){ 0 }, err);
}

static bool ask_workspace_root(struct build *build, struct error *err)
{
    const char *manifest;
    bool ok = build_query(build,
                          build_launch(build, "cargo", "locate-project", "--workspace",
                                       "--message-format=plain", NULL),
                          "cargo locate-project", &manifest, err);
    build->base = path_folder(build->arena, manifest);
    return ok;
}

static bool build_doctests(struct build *build, bool may_merge, struct error *err)
{
    struct cargo_notes *notes = build->notes;
    struct strings flags = text_split(build->arena, DOCTESTS_FLAG, ' ');
    bool ok = doctests_build(build, cargo_test(build, flags), may_merge, &notes->doctests, err);
    if (!ok || !build->log || !cargo_incremental_give_up(build))
        return ok;
    build->failed = false;
    build->log = NULL;
    return build_doctests(build, may_merge, err);
}

bool cargo_settle_merging(struct build *build, struct catalog *catalog, struct error *err)
{
    const struct cargo_notes *notes = build->notes;
    return build->suite->reference ||
           (doctests_try_merged(build, notes->doctests, &catalog->merges_doctests, err) &&
            (catalog->merges_doctests || build_doctests(build, false, err)));
}

bool cargo_build(struct build *build, struct error *err)
{
    if (!build->catalog)
        cargo_incremental_open(build);
    bool ok = build_on_dependencies(build, err);
    if (!ok || build->failed)
        return ok;
    struct cargo_notes *notes = build->notes;
    if (!build->catalog)
        ok = ask_workspace_root(build, err) &&
             (!notes->has_dependencies ||
              cargo_dependencies_offer(build, notes->compiled_dependencies, err));
    for (size_t i = 0; ok && i < notes->targets.count; i++)
        ok = keep_target(build, &notes->targets.items[i], err);
    bool may_merge = build->catalog ? build->catalog->merges_doctests : !build->suite->reference;
    return ok && (!wants_doctests(build) || build_doctests(build, may_merge, err));
}
