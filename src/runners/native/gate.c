/* Builds the user's own tree, and runs chosen tests there. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/native.h"
#include "runners/native/state.h"

/* Linux refuses an argument of 128 KiB. */
enum { NAMES_LIMIT_BYTES = 48 << 10 };

struct gate {
    struct arena *arena;
    const struct catalog *catalog;
    struct gate_result *result;
};

/* With `names`, only those tests. */
static bool run_program(struct gate *gate, const struct program *program,
                        const struct strings *names, struct error *err)
{
    struct arena *arena = gate->arena;
    const char *id = gate->catalog->cases.items[*program->cases.items].id;
    struct launch launch = { .folder = program->folder, .foreground = true };
    LIST_PUSH(arena, &launch.env, arena_printf(arena, "PWD=%s", program->folder));
    framework_add_env(arena, program->framework, &launch.env);
    strings_extend(arena, &launch.env, program->env);
    strings_extend(arena, &launch.argv, program->argv);
    if (names)
        program->framework->select(arena, *names, &launch.argv);
    struct process_result ended;
    fflush(stdout);
    if (!process_run(arena, &launch, &ended, err))
        return false;
    bool green =
        ended.end == PROCESS_EXITED && program_exit_outcome(program, ended.code) != OUTCOME_FAIL;
    /* A program does not say which it is. Its tests' ids start with its name. */
    size_t size = program->whole ? strlen(id) : (size_t)(strstr(id, "::") - id);
    progress_print(green ? "passed: " : "FAILED: ", arena_copy(arena, id, size));
    gate->result->green &= green;
    return true;
}

static bool run_chosen(struct gate *gate, const struct program *program, struct strings names,
                       size_t enabled, struct error *err)
{
    if (names.count == enabled)
        return !enabled || run_program(gate, program, NULL, err);
    for (size_t first = 0, end = 0; first < names.count; first = end) {
        for (size_t size = 0; end < names.count && size < NAMES_LIMIT_BYTES; end++)
            size += strlen(names.items[end]) + 1;
        struct strings batch = { names.items + first, end - first, 0 };
        if (!run_program(gate, program, &batch, err))
            return false;
    }
    return true;
}

static bool run_selection(struct gate *gate, const struct gate_request *selection,
                          struct error *err)
{
    const struct catalog *catalog = gate->catalog;
    struct map listed = { 0 };
    for (size_t i = 0; i < selection->tests.count; i++)
        map_put(gate->arena, &listed, selection->tests.items[i], 0);
    for (size_t p = 0; p < catalog->programs.count; p++) {
        const struct program *program = &catalog->programs.items[p];
        struct strings names = { 0 };
        size_t enabled = 0;
        for (size_t i = 0; i < program->cases.count; i++) {
            const struct listed_test *test = &catalog->cases.items[program->cases.items[i]];
            enabled += !test->disabled;
            if ((map_get(&listed, test->id) != NOT_FOUND) == selection->except)
                continue;
            LIST_PUSH(gate->arena, &gate->result->tests, test->id);
            if (!test->disabled)
                LIST_PUSH(gate->arena, &names, test->name);
        }
        if (!selection->list_only && !run_chosen(gate, program, names, enabled, err))
            return false;
    }
    return true;
}

bool native_gate(struct suite *suite, const struct gate_request *selection,
                 struct gate_result *result, struct error *err)
{
    const struct native *native = suite->state;
    struct arena *arena = suite->arena;
    struct catalog catalog = { .arena = arena };
    struct build build = native->model;
    build.catalog = NULL;
    build.tree = (struct tree){ .top = suite->project->top,
                                .root = suite->project->root,
                                .build = path_join(arena, suite->temp_root->path, "gate"),
                                .kind = TREE_USERS };
    *result = (struct gate_result){ .green = true };
    if (!folder_make(build.tree.build, err) || !native->toolchain->build(&build, err))
        return false;
    if (build.failed)
        return build_fail(&build, err);
    struct gate gate = { arena, &catalog, result };
    return native->toolchain->list(&build, &catalog, err) && run_selection(&gate, selection, err);
}
