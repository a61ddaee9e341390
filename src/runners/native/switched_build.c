/* Builds the mutants behind the switch, with the toolchain. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/state.h"

/* In a compiler's output, a counter follows it. See adapters/cargo/constant.rs. */
#define CONSTANT_MARK "killrate_constant "

struct switched_build {
    const struct native *native;
    struct build model;
    const char *switch_path; /* of the file that counts what the build itself visits */
};

static void read_complaints(const struct native *native, const struct build *build,
                            struct build_round *round)
{
    struct arena *arena = round->arena;
    struct strings lines = text_split(arena, build->log, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct diagnostic found;
        if (!diagnostic_read(arena, lines.items[i], &found))
            continue;
        const char *path = native_source_path(native, build, found.path);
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
    struct switched_build *switched = context;
    switched->switch_path = arena_strdup(switched->model.arena, strchr(round->setting, '=') + 1);
    struct build build = switched->model;
    build.arena = round->arena;
    build.tree.env = (struct strings){ 0 };
    strings_extend(build.arena, &build.tree.env, switched->model.tree.env);
    LIST_PUSH(build.arena, &build.tree.env, round->setting);
    const struct native *native = switched->native;
    if (!configure_if_changed(native->toolchain, &build, &native->configure_inputs, err) ||
        (!build.failed && !native->toolchain->build(&build, err)))
        return false;
    /* A doctest that does not compile fails no build. */
    for (const char *at = build.log; at && (at = strstr(at, CONSTANT_MARK));) {
        at += strlen(CONSTANT_MARK);
        ids_insert(round->arena, &round->evaluated, (uint32_t)strtoul(at, NULL, 10));
    }
    if (build.failed || round->evaluated.count) {
        round->failure = build_reason(&build);
        read_complaints(native, &build, round);
    }
    return true;
}

/* The line of a mutant on disk has the counter of the function around it. */
static bool find_run_by_build(const struct suite *suite, const char *switch_path, struct error *err)
{
    struct native *native = suite->state;
    const struct matrix *matrix = suite->matrix;
    const struct instrumented *instrumented = &native->instrumented;
    struct arena *arena = arena_new();
    struct map visited = { 0 };
    struct bytes content;
    bool ok = file_read(arena, switch_path, &content, err);
    for (size_t i = 0; ok && i < instrumented->line_counters.count; i++) {
        struct line_counter line = instrumented->line_counters.items[i];
        uint32_t visits;
        memcpy(&visits,
               content.data + sizeof(struct switch_memory_words) + line.counter * sizeof visits,
               sizeof visits);
        if (visits)
            map_put(arena, &visited, arena_printf(arena, "%s:%u", line.file, line.line), 0);
    }
    native->build_runs_code = visited.count > 0;
    for (size_t m = 0; visited.count && m < matrix->mutants.count; m++)
        for (size_t i = 0; i < matrix->mutants.items[m].edits.count; i++) {
            const struct edit *edit = &matrix->mutants.items[m].edits.items[i];
            const char *line = arena_printf(arena, "%s:%u", matrix->files.items[edit->file].path,
                                            edit->site_first ? edit->site_first : edit->line);
            if (map_get(&visited, line) != NOT_FOUND)
                bitset_add(native->run_by_build, m);
        }
    arena_free(arena);
    return ok;
}

bool native_build_switched(const struct suite *suite, struct error *err)
{
    struct arena *arena = suite->arena;
    struct native *native = suite->state;
    const struct toolchain *toolchain = native->toolchain;
    struct switched_build switched = { native, native->model, NULL };
    struct build *build = &switched.model;
    build_move(build, &native->clean, native->switched);
    /* The reference engine takes no word of ours for what does not build. */
    struct instrument_request request = { .arena = arena,
                                          .matrix = suite->matrix,
                                          .workspace = native->switched_copy,
                                          .languages = native->runner->languages,
                                          .keeps_unbuilt = suite->reference,
                                          .last_build = suite->last_build,
                                          .build = build_once,
                                          .context = &switched };
    for (size_t i = 0; i < native->catalog.cases.count; i++) {
        const struct listed_test *test = &native->catalog.cases.items[i];
        if (!suite_skips(suite, test->id))
            ids_insert(arena, &build->wanted, test->program);
        if (test->is_main)
            LIST_PUSH(arena, test->test_code ? &request.test_code : &request.test_mains,
                      test->file);
    }
    struct build setup = *build;
    if (!folder_make(build->tree.build, err) ||
        (toolchain->add_switch &&
         !toolchain->add_switch(&setup, request.workspace, &request.import, err)) ||
        !instrument(&request, &native->instrumented, err))
        return false;
    native->run_by_build = bitset_new(arena, suite->matrix->mutants.count);
    if (native->instrumented.built)
        return find_run_by_build(suite, switched.switch_path, err);
    progress_warn(suite->progress,
                  "each mutant gets a build of its own, which is slow; with the switch %s",
                  native->instrumented.failure);
    return true;
}
