#include "engine/own_command_check.h"

enum { SHOWN_TESTS = 5 };

static void warn_of_extra(const struct engine *engine, struct strings tests, struct strings others,
                          const char *what)
{
    struct map known = { 0 };
    struct strings extra = { 0 };
    for (size_t i = 0; i < others.count; i++)
        map_put(engine->arena, &known, others.items[i], 0);
    for (size_t i = 0; i < tests.count; i++)
        if (map_get(&known, tests.items[i]) == NOT_FOUND)
            LIST_PUSH(engine->arena, &extra, tests.items[i]);
    strings_sort(&extra);
    size_t count = extra.count;
    extra.count = count < SHOWN_TESTS ? count : SHOWN_TESTS;
    if (count)
        progress_warn(engine->progress, "%s (%zu): '%s'%s", what, count,
                      strings_join(engine->arena, extra, "', '"),
                      extra.count < count ? " and more" : "");
}

bool own_command_check(struct engine *engine, struct error *err)
{
    if (!engine->runner->imitates)
        return true;
    struct workspace *workspace = engine->workers->workspace;
    struct suite suite = engine->suite;
    struct project copy = *suite.project;
    struct gate_request request = { .aim = GATE_COMPARE };
    struct gate_result result = { .green = true };
    copy.top = workspace->top;
    copy.start = copy.root = workspace->root;
    suite.project = &copy;
    if (!workspace_clean(workspace, err))
        return false;
    bool listed = engine->runner->gate(&suite, &request, &result, err);
    if (!listed && err->kind == ERROR_INTERRUPTED)
        return false;
    if (!listed || result.unseen) {
        progress_warn(engine->progress,
                      "the project's own test command did not show its tests, so it may run others "
                      "than are measured; 'killrate gate --list' says more");
        return workspace_clean(workspace, err);
    }
    struct strings found = matrix_test_ids(engine->arena, engine->matrix);
    warn_of_extra(engine, result.tests, found,
                  "the project's own command runs tests that are not measured, and that stay in "
                  "the gate");
    /* A command that fails may stop before it has come upon every test. */
    if (result.green)
        warn_of_extra(engine, found, result.tests,
                      "tests are measured that the project's own command, and so the gate, does "
                      "not run");
    return workspace_clean(workspace, err);
}
