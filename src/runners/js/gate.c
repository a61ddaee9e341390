#include "runners/js/gate.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "runners/js/npm.h"
#include "runners/js/scripts.h"
#include "runners/relay/account.h"

enum { COMPARED_FILES = 10 };

/* A script may set NODE_OPTIONS itself, so the `node` that it finds first puts the hook back. */
static bool add_hook(struct arena *arena, const char *adapters, const char *plan,
                     struct strings *env, struct error *err)
{
    const char *node = path_find_program(arena, "node"), *theirs = getenv("NODE_OPTIONS");
    const char *hook = arena_printf(arena, "--require \"%s/gate.cjs\"", adapters);
    const char *stand_in = path_join(arena, adapters, "bin/node");
    if (!node) {
        error_set(err, ERROR_INPUT, "cannot find the program 'node'");
        return FAIL_HINT(err, "install it, or put its folder on PATH");
    }
    strings_add(arena, env, arena_printf(arena, "KILLRATE_PLAN=%s", plan),
                arena_printf(arena, "KILLRATE_NODE=%s", node),
                arena_printf(arena, "KILLRATE_HOOK=%s", hook),
                arena_printf(arena, "NODE_OPTIONS=%s %s", theirs ? theirs : "", hook),
                arena_printf(arena, "PATH=%s/bin:%s", adapters, getenv("PATH")),
                "NODE_TEST_CONTEXT", NULL);
    const char *script = arena_printf(arena, "%s.sh", stand_in);
    return (chmod(script, S_IRWXU) == 0 && symlink(script, stand_in) == 0) ||
           FAIL_SYSTEM(err, "cannot make '%s'", stand_in);
}

bool npm_gate(const struct gate *gate, const char *adapters, struct strings direct,
              struct error *err)
{
    struct arena *arena = gate->arena;
    const struct project *project = gate->suite->project;
    const char *plan = path_join(arena, gate->suite->temp_root->path, "plan");
    struct strings passed = gate->suite->settings->passed, env = { 0 };
    struct npm_scripts scripts = npm_find_scripts(arena, project);
    struct request request;
    struct process_result ended = { 0 };
    if (!account_open(gate, &request, err) || !request_write(&request, plan, err) ||
        !add_hook(arena, adapters, plan, &env, err))
        return false;
    if (gate->request->aim == GATE_COMPARE)
        LIST_PUSH(arena, &env, "KILLRATE_IN_COPY=1");
    if (!scripts.count)
        LIST_PUSH(arena, &scripts, (struct npm_script){ .folder = "" });
    for (size_t i = 0; i < scripts.count; i++) {
        struct npm_script script = scripts.items[i];
        struct launch launch = { .folder = project_path(arena, project, script.folder) };
        strings_extend(arena, &launch.env, env);
        if (script.name)
            npm_add_run(arena, project, script.name, passed.count, &launch.argv);
        else
            strings_extend(arena, &launch.argv, direct);
        strings_extend(arena, &launch.argv, passed);
        if (!gate_run(gate, launch, NULL, NULL, &ended, err))
            return false;
    }
    if (!account_read(gate, &request, err))
        return false;
    /* With every test skipped, a coverage threshold fails. */
    gate->result->green |= request.list_only && gate->result->tests.count;
    return !request.list_only || gate->result->green || gate_fail_to_list(gate, &ended, err);
}

bool npm_compare_sample(const struct gate *gate, const char *adapters, struct strings direct,
                        struct error *err)
{
    const struct matrix *matrix = gate->suite->matrix;
    struct gate_request request = *gate->request;
    struct gate sampling = *gate;
    struct strings files = { 0 };
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (matrix->tests.items[t].file)
            LIST_PUSH(gate->arena, &files, matrix->tests.items[t].file);
    strings_sort(&files);
    for (size_t i = 0; i < files.count; i++)
        if (i % ((files.count + COMPARED_FILES - 1) / COMPARED_FILES))
            LIST_PUSH(gate->arena, &request.idle_files, files.items[i]);
    sampling.request = &request;
    if (!npm_gate(&sampling, adapters, direct, err))
        return false;
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (strings_contain(gate->result->unloaded, matrix->tests.items[t].file))
            gate_note(gate, matrix->tests.items[t].id, false);
    return true;
}
