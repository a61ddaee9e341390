#include "cli/command.h"
#include "corpus/corpus.h"
#include "policy/new_tests.h"
#include "report/admission.h"
#include "run/measure.h"

static const struct option options[] = {
    { .name = "since",
      .kind = OPTION_TEXT,
      .value = "REF",
      .help = "judge the tests that were added since REF" },
    { .name = "runs",
      .kind = OPTION_INTEGER,
      .value = "N",
      .fallback = RERUNS_FOR_CONFIDENCE,
      .help = "clean runs of each new test in all, to find flakes" },
    { 0 },
};

static void declare(struct arena *arena, struct settings *settings)
{
    measure_declare(arena, settings);
    context_declare_budget(arena, settings);
}

/* Listing is cheap, and spares most changes the measurement. */
static bool may_add_tests(struct context *context, const struct rerun *rerun,
                          const struct new_tests *new_tests, bool *may, struct error *err)
{
    struct gate_result now;
    struct gate_request all = { .aim = GATE_LIST };
    bool listed = rerun_gate(context->arena, rerun, &all, &now, err);
    *may = !listed || !now.green || !now.tests.count;
    for (size_t i = 0; i < now.tests.count; i++)
        *may |= map_get(&new_tests->old, now.tests.items[i]) == NOT_FOUND;
    return listed || err->kind != ERROR_INTERRUPTED;
}

/* The few repeats of a measurement miss most rare flakes, and a new test is cheap to repeat. */
static bool seek_flakes(struct context *context, const struct rerun *rerun, struct matrix *matrix,
                        struct ids tests, struct error *err)
{
    long long runs = settings_integer(&context->settings, "runs") - matrix->run.repeats;
    struct reruns reruns = { .times = runs > 0 ? (uint32_t)runs : 0 };
    for (size_t i = 0; i < tests.count; i++)
        if (test_stability(&matrix->tests.items[tests.items[i]]) == STABILITY_STABLE)
            LIST_PUSH(context->arena, &reruns.tests, matrix->tests.items[tests.items[i]].id);
    if (!reruns.times || !reruns.tests.count)
        return true;
    if (!rerun_tests(context->arena, rerun, &reruns, err))
        return false;
    for (size_t i = 0; i < reruns.tests.count; i++) {
        struct test *test = &matrix->tests.items[map_get(&matrix->test_ids, reruns.tests.items[i])];
        test->suite.passed += reruns.results[i].tally.passed;
        test->suite.failed += reruns.results[i].tally.failed + reruns.results[i].failed_in_suite;
        test->clean_detail = reruns.results[i].detail;
    }
    return true;
}

static bool judge(struct context *context, const struct rerun *rerun,
                  const struct new_tests *new_tests, struct admission *admission, struct error *err)
{
    struct matrix *matrix;
    /* A new test may check old code, so the corpus is not cut down to the changed lines. */
    settings_find(&context->settings, "since")->values.count = 0;
    if (!context_measure(context, NULL, &matrix, err) || !corpus_check(matrix, err))
        return false;
    if (!new_tests->whole)
        progress_warn(context->progress,
                      "not all tests at '%s' could be listed, so the diff decides which are new",
                      admission->since);
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (new_tests_has(new_tests, &matrix->tests.items[t]))
            LIST_PUSH(context->arena, &admission->tests, t);
    if (!seek_flakes(context, rerun, matrix, admission->tests, err))
        return false;
    admission->ranking = context_rank(context, matrix);
    return true;
}

static bool run(struct context *context, struct error *err)
{
    struct admission admission = { .arena = context->arena,
                                   .since = settings_text(&context->settings, "since") };
    struct rerun rerun;
    struct new_tests new_tests;
    bool may;
    if (!admission.since) {
        error_set(err, ERROR_INPUT, "'admit' needs --since REF");
        return FAIL_HINT(err, "name the branch that the change goes into: --since origin/main");
    }
    if (!context_rerun(context, NULL, &rerun, err) ||
        !new_tests_open(context->arena, &rerun, admission.since, &new_tests, err) ||
        !may_add_tests(context, &rerun, &new_tests, &may, err) ||
        (may && !judge(context, &rerun, &new_tests, &admission, err)))
        return false;
    if (context_format(context, "json"))
        admission_print_json(stdout, &admission);
    else if (context_format(context, "table"))
        admission_print_table(stdout, &admission);
    else
        admission_print_markdown(stdout, &admission);
    size_t refused = admission_refused(&admission);
    if (!refused)
        return true;
    error_set(err, ERROR_CHECK, "%zu new test%s not admitted", refused,
              refused == 1 ? " is" : "s are");
    return FAIL_HINT(err, "'killrate why TEST' shows the evidence");
}

const struct command command_admit = {
    .name = "admit",
    .order = 68,
    .summary = "judge the tests that a change adds",
    .about =
        "Measures as 'run' does, reusing the store, and prints a comment for the pull request. "
        "Exits with 1 if a new test is a tautology, flaky or broken.",
    .examples = "killrate admit --since origin/main > comment.md\n"
                "killrate admit --since HEAD --format table",
    .formats = "markdown|table|json",
    .options = options,
    .declare = declare,
    .passes = true,
    .run = run,
};
