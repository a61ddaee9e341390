/* Meson. A test's id is its name, or "name::case" where the command is a GoogleTest or Catch2
 * program with several cases. */
#include <stdlib.h>

#include "base/file.h"
#include "base/json.h"
#include "runners/native/c_gate.h"
#include "runners/native/c_programs.h"
#include "runners/native/gates.h"
#include "runners/native/meson_listing.h"
#include "runners/native/native.h"

#define CONFIGURED "meson-private/coredata.dat"

static bool add_switch(struct build *build, struct workspace *workspace, const char **import,
                       struct error *err)
{
    (void)workspace;
    *import = NULL;
    const char *script = path_join(build->arena, build->adapter, "build-switch.sh"), *ignored;
    return file_exists(path_join(build->arena, build->adapter, "server.a")) ||
           build_query(build, build_launch(build, script, NULL), "building the switch", &ignored,
                       err);
}

/* What killrate adds to one of Meson's options. Warnings are off, so that -Werror rejects neither
 * the switch nor a mutant. The server is in an archive, so that only programs take it. */
static struct strings our_flags(const struct build *build, const char *option)
{
    struct arena *arena = build->arena;
    struct strings flags = { 0 };
    if (text_in_list("c_args|cpp_args", '|', option))
        LIST_PUSH(arena, &flags, "-w");
    if (text_in_list("c_link_args|cpp_link_args", '|', option) && build->tree.kind == TREE_SWITCHED)
        strings_add(arena, &flags, path_join(arena, build->adapter, "switch.o"),
                    path_join(arena, build->adapter, "server.a"), "-Wl,--wrap=main", NULL);
    return flags;
}

/* Wherever the project's own flags came from, the configured build has them. */
static bool add_our_flags(struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    struct launch launch = build_launch(build, "meson", "configure", build->tree.build, NULL);
    json_t *options = json_load_file(
        path_join(arena, build->tree.build, "meson-info/intro-buildoptions.json"), 0, NULL);
    size_t bare = launch.argv.count;
    for (size_t i = 0; i < json_array_size(options); i++) {
        const char *name = json_text_at(json_array_get(options, i), "name");
        struct strings ours = our_flags(build, name), flags = { 0 };
        json_add_texts(arena, &flags, json_object_get(json_array_get(options, i), "value"));
        strings_extend(arena, &flags, ours);
        struct json_writer list = { 0 };
        json_put_strings(&list, NULL, flags);
        const char *value = text_trim(buffer_finish(&list.text, arena));
        if (ours.count)
            LIST_PUSH(arena, &launch.argv, arena_printf(arena, "-D%s=%s", name, value));
    }
    json_decref(options);
    return launch.argv.count == bare || build_step(build, launch, NULL, err);
}

static bool is_configured(const struct build *build)
{
    return file_exists(path_join(build->arena, build->tree.build, "build.ninja"));
}

static bool configure(struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    const struct tree *tree = &build->tree;
    bool configured = is_configured(build);
    struct launch launch = build_launch(build, "meson", "setup", tree->build, tree->root,
                                        configured ? "--reconfigure" : NULL, NULL);
    /* The user's arguments would take our flags out again. */
    if (configured && tree->kind != TREE_USERS)
        return build_step(build, launch, NULL, err);
    strings_extend(arena, &launch.argv, build->arguments);
    return build_step(build, launch, NULL, err) &&
           (build->failed || tree->kind == TREE_USERS || add_our_flags(build, err));
}

bool meson_build(struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    if (build->tree.kind == TREE_USERS &&
        !c_choose_gate_folder(build, "build|builddir|_build", CONFIGURED, "meson", err))
        return false;
    build->base = build->tree.build;
    if ((!is_configured(build) || (build->tree.kind == TREE_USERS && build->arguments.count)) &&
        !configure(build, err))
        return false;
    struct launch launch =
        build_launch(build, "ninja", "-C", build->tree.build, "all", "meson-test-prereq",
                     build->tree.kind == TREE_SWITCHED ? "-k0" : NULL, NULL);
    long long jobs = settings_integer(build->suite->settings, "jobs");
    if (jobs)
        LIST_PUSH(arena, &launch.argv, arena_printf(arena, "-j%lld", jobs));
    return build->failed || build_step(build, launch, NULL, err);
}

static const struct toolchain toolchain = {
    .kind = PROJECT_MESON,
    .programs = "meson|ninja",
    .no_tests = "give the option that turns the project's tests on, as in: killrate run -- "
                "-Dtests=true",
    .works_in_build = true,
    .add_switch = add_switch,
    .configure = configure,
    .build = meson_build,
    .list = meson_list,
    .gate = meson_gate,
};

const struct runner runner_meson = {
    .name = "meson",
    .languages = C_LANGUAGES,
    .tool = &toolchain,
    .precedence = 24,
    NATIVE_RUNNER,
};
