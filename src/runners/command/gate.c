/* The gate of the command runner. Tests can be left out only where they can be listed and run
 * alone. Otherwise all run, and only the selected ones decide. */
#include <stdio.h>
#include <string.h>

#include "formats/keep_list.h"
#include "runners/command/commands.h"
#include "runners/common/own_command.h"

struct command_gate {
    struct gate base;
    const struct commands *commands;
};

static struct launch launch_of(const struct command_gate *gate, const char *script,
                               const char *test, const char *group)
{
    return (struct launch){ .argv = test_run_argv(gate->base.arena, script, test, group),
                            .folder = gate->base.suite->project->root };
}

static bool list_tests(const struct command_gate *gate, struct error *err)
{
    struct arena *arena = gate->base.arena;
    if (!gate->commands->list) {
        error_set(err, ERROR_INPUT, "a test command cannot list its tests without running them");
        return FAIL_HINT(err, "give --list-command, which prints one test id a line");
    }
    struct launch launch = launch_of(gate, gate->commands->list, "", "");
    struct process_result listing;
    launch.keep_stdout = true;
    if (!process_check(arena, &launch, "the list command", &listing, err))
        return false;
    struct keep_list list = keep_list_parse(arena, "", text_decode(arena, listing.out));
    for (size_t i = 0; i < list.entries.count; i++)
        gate_note(&gate->base, list.entries.items[i].id,
                  gate_wants_out(&gate->base, list.entries.items[i].id));
    return true;
}

static bool run_script(const struct command_gate *gate, struct launch launch,
                       struct test_run *test_run, struct error *err)
{
    *test_run =
        (struct test_run){ .arena = gate->base.arena, .spec = gate->commands->spec, .echo = true };
    fflush(stdout);
    if (!test_run_run(test_run, launch, err))
        return false;
    if (!process_succeeded(&test_run->process) && test_run->spec.kind != RESULTS_JUNIT &&
        test_run->spec.kind != RESULTS_EXIT)
        progress_note(gate->base.suite->progress, "the test command %s",
                      test_run_describe_end(test_run));
    return true;
}

/* Whether the run is whole, and failures of tests explain its exit code. */
static bool is_sound(const struct command_gate *gate, const struct test_run *test_run)
{
    const char *problem = test_run->unbuilt ? test_run->unbuilt : test_run->flaw;
    if (problem)
        progress_warn(gate->base.suite->progress, "%s", problem);
    bool explained = true;
    for (size_t i = 0; i < test_run->failed_suites.count; i++) {
        bool has_red = false;
        for (size_t t = 0; t < test_run->tests.count; t++)
            has_red |= outcome_catches(test_run->tests.items[t].outcome) &&
                       text_equal(test_run->tests.items[t].suite, test_run->failed_suites.items[i]);
        explained &= has_red;
    }
    for (size_t t = 0; t < test_run->tests.count; t++) /* a Go panic hides the tests after it */
        explained &= test_run->tests.items[t].outcome != OUTCOME_UNKNOWN &&
                     (test_run->spec.kind != RESULTS_GO_JSON ||
                      test_run->tests.items[t].outcome <= OUTCOME_FAIL);
    return !problem && explained && test_run->tests.count && !test_run_died(test_run) &&
           (process_succeeded(&test_run->process) || test_run_has_red(test_run));
}

static bool run_one(const struct command_gate *gate, const char *id, struct gate_result *result,
                    struct error *err)
{
    enum results_kind kind = gate->commands->spec.kind;
    const char *go_name = kind == RESULTS_GO_JSON ? strstr(id, "::") : NULL;
    const char *divider = kind == RESULTS_JUNIT ? strrchr(id, '.') : go_name;
    const char *group = divider ? arena_copy(gate->base.arena, id, (size_t)(divider - id)) : "";
    const char *spellings[] = { go_name ? go_name + 2 : id,
                                divider && !go_name ? divider + 1 : NULL };
    struct test_run test_run = { 0 };
    bool ran = false;
    for (size_t s = 0; s < COUNT_OF(spellings) && spellings[s] && !ran; s++) {
        if (!run_script(gate, launch_of(gate, gate->commands->lone, spellings[s], group), &test_run,
                        err))
            return false;
        for (size_t i = 0; i < test_run.tests.count; i++) {
            const struct reported_test *test = &test_run.tests.items[i];
            ran |= text_equal(test->id, id);
            if (text_equal(test->id, id) && outcome_catches(test->outcome))
                LIST_PUSH(gate->base.arena, &result->failed, id);
        }
    }
    if (!ran)
        progress_warn(gate->base.suite->progress, "the test command gave no result for '%s'", id);
    result->green &= is_sound(gate, &test_run) && ran && !result->failed.count;
    return true;
}

static bool run_all(const struct command_gate *gate, struct gate_result *result, struct error *err)
{
    struct arena *arena = gate->base.arena;
    struct strings scripts = gate->commands->wholes;
    struct test_run test_run = { 0 };
    for (size_t i = 0; i < scripts.count && !test_run.begun; i++)
        if (!run_script(gate, launch_of(gate, scripts.items[i], "", ""), &test_run, err))
            return false;
    struct map clashes = test_run_clashes(arena, &test_run);
    size_t ignored = 0;
    result->green = is_sound(gate, &test_run);
    for (size_t i = 0; i < test_run.tests.count; i++) {
        const char *id = reported_test_id(&test_run.tests.items[i], &clashes);
        bool left_out = gate_wants_out(&gate->base, id);
        gate_note(&gate->base, id, left_out);
        ignored += left_out;
        if (!left_out && outcome_catches(test_run.tests.items[i].outcome))
            LIST_PUSH(arena, &result->failed, id);
    }
    result->green &= !result->failed.count;
    strings_sort(&result->tests);
    if (ignored)
        progress_warn(gate->base.suite->progress,
                      "%zu test%s ran whose results were ignored; to leave them out, give "
                      "--list-command and a {test} in --test-command",
                      ignored, text_plural(ignored));
    return true;
}

bool commands_gate(struct suite *suite, const struct commands *commands,
                   const struct gate_request *request, struct gate_result *result,
                   struct error *err)
{
    const struct command_gate gate = { { suite->arena, suite, request, result }, commands };
    if (request->aim != GATE_RUN)
        return list_tests(&gate, err);
    if (commands->build) {
        struct launch launch = launch_of(&gate, commands->build, "", "");
        struct process_result built;
        launch.foreground = true;
        if (!process_run(suite->arena, &launch, &built, err))
            return false;
        if (!process_succeeded(&built))
            return FAIL(err, ERROR_CHECK, "the build command failed, so the gate is red");
    }
    if (!commands->lone || !commands->list || !request->left_out.count)
        return run_all(&gate, result, err);
    bool ok = list_tests(&gate, err);
    for (size_t i = 0; ok && i < result->tests.count; i++)
        ok = run_one(&gate, result->tests.items[i], result, err);
    return ok;
}
