/* Builds the mutants behind the switch, with the toolchain. */
#include <string.h>

#include "base/file.h"
#include "runners/native/state.h"

struct switched_build {
    const struct toolchain *toolchain;
    struct build model;
};

static void read_complaints(const struct build *build, struct build_round *round)
{
    struct arena *arena = round->arena;
    const char *base = build->base ? build->base : build->tree.root;
    struct strings lines = text_split(arena, build->log, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct diagnostic found;
        if (!diagnostic_read(arena, lines.items[i], &found))
            continue;
        const char *real = path_real(arena, path_join(arena, base, found.path));
        const char *path = real ? path_below(build->tree.root, real) : NULL;
        bool uses =
            strstr(found.message, "required from here") || strstr(found.message, "requested here");
        if (path)
            LIST_PUSH(arena, &round->complaints,
                      (struct complaint){ path, found.message, found.line,
                                          found.is_error ? COMPLAINT_ERROR
                                          : uses         ? COMPLAINT_USE
                                                         : COMPLAINT_NOTE });
    }
}

static bool build_once(void *context, struct build_round *round, struct error *err)
{
    const struct switched_build *switched = context;
    struct build build = switched->model;
    build.arena = round->arena;
    build.tree.env = (struct strings){ 0 };
    strings_extend(build.arena, &build.tree.env, switched->model.tree.env);
    LIST_PUSH(build.arena, &build.tree.env, round->setting);
    if (!switched->toolchain->build(&build, err))
        return false;
    if (build.failed) {
        round->failure = build_reason(&build);
        read_complaints(&build, round);
    }
    return true;
}

bool native_build_switched(const struct suite *suite, struct error *err)
{
    struct arena *arena = suite->arena;
    struct native *native = suite->state;
    const struct toolchain *toolchain = native->toolchain;
    struct switched_build switched = { toolchain, native->model };
    struct build *build = &switched.model;
    build->tree = native->switched;
    build->wanted = ids_up_to(arena, native->catalog.programs.count);
    if (build->base)
        build->base =
            path_normalize(arena, path_join(arena, build->tree.root,
                                            path_relative(arena, native->clean.root, build->base)));
    /* The reference engine takes no word of ours for what does not build. */
    struct instrument_request request = { .arena = arena,
                                          .matrix = suite->matrix,
                                          .workspace = native->switched_copy,
                                          .languages = native->runner->languages,
                                          .keeps_unbuilt = suite->reference,
                                          .build = build_once,
                                          .context = &switched };
    for (size_t i = 0; i < native->catalog.cases.count; i++)
        if (native->catalog.cases.items[i].test_code)
            LIST_PUSH(arena, &request.test_code, native->catalog.cases.items[i].file);
    struct build setup = *build;
    if (!folder_make(build->tree.build, err) ||
        (toolchain->add_switch &&
         !toolchain->add_switch(&setup, request.workspace, &request.import, err)) ||
        !instrument(&request, &native->instrumented, err))
        return false;
    if (!native->instrumented.built)
        progress_warn(suite->progress,
                      "each mutant gets a build of its own, which is slow; with the switch %s",
                      native->instrumented.failure);
    return true;
}
