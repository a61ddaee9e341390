/* The gate of the command runner. Tests can be left out only where they can be listed and run
 * alone. Otherwise all run, and only the selected ones decide. */
#include <stdio.h>
#include <string.h>

#include "formats/keep_list.h"
#include "runners/command/recipe.h"

struct gate {
    struct suite *suite;
    const struct recipe *recipe;
    const struct selection *selection;
    struct map named;
};

static bool is_selected(const struct gate *gate, const char *id)
{
    return (map_get(&gate->named, id) == NOT_FOUND) == gate->selection->except;
}

static struct launch launch_of(const struct gate *gate, const char *script, const char *test,
                               const char *group)
{
    return (struct launch){ .argv = outing_argv(gate->suite->arena, script, test, group),
                            .folder = gate->suite->project->root };
}

static bool list_selected(const struct gate *gate, struct strings *tests, struct error *err)
{
    struct arena *arena = gate->suite->arena;
    if (!gate->selection->except) {
        *tests = gate->selection->tests;
        return true;
    }
    if (!gate->recipe->list) {
        error_set(err, ERROR_INPUT, "a test command cannot list its tests without running them");
        return FAIL_HINT(err, "give --list-command, which prints one test id a line");
    }
    struct launch launch = launch_of(gate, gate->recipe->list, "", "");
    struct process_result listing;
    launch.keep_stdout = true;
    if (!process_check(arena, &launch, "the list command", &listing, err))
        return false;
    struct keep_list list = keep_list_parse(arena, "", text_decode(arena, listing.out));
    for (size_t i = 0; i < list.entries.count; i++)
        if (is_selected(gate, list.entries.items[i].id))
            LIST_PUSH(arena, tests, list.entries.items[i].id);
    return true;
}

static bool run_script(const struct gate *gate, struct launch launch, struct outing *outing,
                       struct error *err)
{
    *outing =
        (struct outing){ .arena = gate->suite->arena, .spec = gate->recipe->spec, .echo = true };
    fflush(stdout);
    if (!outing_run(outing, launch, err))
        return false;
    if (!process_succeeded(&outing->process) && outing->spec.kind != RESULTS_JUNIT &&
        outing->spec.kind != RESULTS_EXIT)
        progress_note(gate->suite->progress, "the test command %s", outing_describe_end(outing));
    return true;
}

/* Whether the run is whole, and failures of tests explain its exit code. */
static bool is_sound(const struct gate *gate, const struct outing *outing)
{
    const char *problem = outing->unbuilt ? outing->unbuilt : outing->flaw;
    if (problem)
        progress_warn(gate->suite->progress, "%s", problem);
    bool explained = true;
    for (size_t i = 0; i < outing->failed_suites.count; i++) {
        bool has_red = false;
        for (size_t t = 0; t < outing->tests.count; t++)
            has_red |= outcome_catches(outing->tests.items[t].outcome) &&
                       text_equal(outing->tests.items[t].suite, outing->failed_suites.items[i]);
        explained &= has_red;
    }
    for (size_t t = 0; t < outing->tests.count; t++) /* a Go panic hides the tests after it */
        explained &= outing->tests.items[t].outcome != OUTCOME_UNKNOWN &&
                     (outing->spec.kind != RESULTS_GO_JSON ||
                      outing->tests.items[t].outcome <= OUTCOME_FAIL);
    return !problem && explained && outing->tests.count && !outing_died(outing) &&
           (process_succeeded(&outing->process) || outing_has_red(outing));
}

static bool run_one(const struct gate *gate, const char *id, bool *green, struct error *err)
{
    enum results_kind kind = gate->recipe->spec.kind;
    const char *go_name = kind == RESULTS_GO_JSON ? strstr(id, "::") : NULL;
    const char *divider = kind == RESULTS_JUNIT ? strrchr(id, '.') : go_name;
    const char *group = divider ? arena_copy(gate->suite->arena, id, (size_t)(divider - id)) : "";
    const char *spellings[] = { go_name ? go_name + 2 : id,
                                divider && !go_name ? divider + 1 : NULL };
    struct outing outing = { 0 };
    bool ran = false;
    for (size_t s = 0; s < COUNT_OF(spellings) && spellings[s] && !ran; s++) {
        if (!run_script(gate, launch_of(gate, gate->recipe->lone, spellings[s], group), &outing,
                        err))
            return false;
        for (size_t i = 0; i < outing.tests.count; i++) {
            const struct sighting *test = &outing.tests.items[i];
            ran |= text_equal(test->id, id);
            *green &= !text_equal(test->id, id) || !outcome_catches(test->outcome);
        }
    }
    if (!ran)
        progress_warn(gate->suite->progress, "the test command gave no result for '%s'", id);
    *green &= is_sound(gate, &outing) && ran;
    return true;
}

static bool run_all(const struct gate *gate, struct gate_result *result, struct error *err)
{
    struct arena *arena = gate->suite->arena;
    struct strings scripts = gate->recipe->wholes;
    struct outing outing = { 0 };
    for (size_t i = 0; i < scripts.count && !outing.begun; i++)
        if (!run_script(gate, launch_of(gate, scripts.items[i], "", ""), &outing, err))
            return false;
    struct map clashes = outing_clashes(arena, &outing);
    size_t ignored = 0;
    result->green = is_sound(gate, &outing);
    for (size_t i = 0; i < outing.tests.count; i++) {
        const char *id = sighting_id(&outing.tests.items[i], &clashes);
        if (!is_selected(gate, id)) {
            ignored++;
            continue;
        }
        LIST_PUSH(arena, &result->tests, id);
        result->green &= !outcome_catches(outing.tests.items[i].outcome);
    }
    strings_sort(&result->tests);
    if (ignored)
        progress_warn(gate->suite->progress,
                      "%zu test%s ran whose results were ignored; to leave them out, give "
                      "--list-command and a {test} in --test-command",
                      ignored, text_plural(ignored));
    return true;
}

bool recipe_gate(struct suite *suite, const struct recipe *recipe,
                 const struct selection *selection, struct gate_result *result, struct error *err)
{
    struct gate gate = { suite, recipe, selection, { 0 } };
    for (size_t i = 0; i < selection->tests.count; i++)
        map_put(suite->arena, &gate.named, selection->tests.items[i], 0);
    *result = (struct gate_result){ .green = true };
    if (selection->list_only)
        return list_selected(&gate, &result->tests, err);
    if (recipe->build) {
        struct launch launch = launch_of(&gate, recipe->build, "", "");
        struct process_result built;
        launch.foreground = true;
        if (!process_run(suite->arena, &launch, &built, err))
            return false;
        if (!process_succeeded(&built))
            return FAIL(err, ERROR_CHECK, "the build command failed, so the gate is red");
    }
    if (!recipe->lone || (selection->except && (!recipe->list || !selection->tests.count)))
        return run_all(&gate, result, err);
    bool ok = list_selected(&gate, &result->tests, err);
    for (size_t i = 0; ok && i < result->tests.count; i++)
        ok = run_one(&gate, result->tests.items[i], &result->green, err);
    return ok;
}
