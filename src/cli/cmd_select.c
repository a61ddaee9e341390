#include "base/file.h"
#include "cli/assess.h"
#include "cli/budget.h"
#include "cli/command.h"
#include "cli/names.h"
#include "policy/provenance.h"
#include "policy/staleness.h"
#include "report/selection.h"
#include "reuse/outputs.h"
#include "run/rerun.h"

static const struct option options[] = {
    { .name = "budget",
      .kind = OPTION_TEXT,
      .value = "TIME|PERCENT",
      .help = "the most detection within a time (30s) or a share of the suite's (20%)" },
    { .name = "count",
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .help = "the most detection with N tests" },
    { .name = "lossless", .help = "the cheapest list that loses no catch" },
    { .name = "pin",
      .kind = OPTION_TEXT,
      .value = "TEST",
      .repeats = true,
      .help = "always choose this test, the tests of this file, or those that match this pattern" },
    { .name = "output",
      .letter = 'o',
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "write the list there, one id a line" },
    { .name = "no-run", .help = "do not run the list to measure its time" },
    { 0 },
};

static void declare(struct arena *arena, struct settings *settings)
{
    context_declare_budget(arena, settings);
    rerun_declare(arena, settings);
}

/* One on the command line wins over another in the config. */
static bool find_aim(const struct settings *settings, const char **aim, struct error *err)
{
    static const char *const aims[] = { "budget", "count", "lossless" };
    size_t found = 0;
    for (int anywhere = 0; anywhere < 2 && !found; anywhere++)
        for (size_t i = 0; i < COUNT_OF(aims); i++) {
            const struct setting *setting = settings_find(settings, aims[i]);
            bool given = setting->option->kind == OPTION_FLAG ? settings_flag(settings, aims[i])
                                                              : settings_given(settings, aims[i]);
            if (given && (anywhere || setting->on_command_line)) {
                *aim = aims[i];
                found++;
            }
        }
    if (found == 1)
        return true;
    error_set(err, ERROR_INPUT, "'select' takes one of --budget, --count and --lossless");
    return FAIL_HINT(err, "try 'killrate select --budget 20%%'");
}

static bool propose(struct context *context, const struct ranking *ranking, const char *aim,
                    const struct proposal **proposal, struct error *err)
{
    const struct settings *settings = &context->settings;
    const struct selector *selector =
        selector_new(context->arena, ranking->matrix, &ranking->catches);
    const char *budget = text_equal(aim, "budget") ? settings_text(settings, aim) : NULL;
    struct goal goal = { .aim = text_equal(aim, "lossless") ? AIM_LOSSLESS : AIM_COUNT,
                         .limit = (double)settings_integer(settings, "count") };
    return (!budget || budget_parse(budget, selector, &goal, err)) &&
           pins_find(context->arena, ranking, settings_list(settings, "pin"), &goal.pins, err) &&
           assess_gate(context, ranking, selector, goal, budget, proposal, err);
}

static bool check_chosen(const struct proposal *proposal, struct error *err)
{
    if (proposal->choice.tests.count)
        return true;
    if (!proposal->ranking->catches.status_counts[STATUS_CAUGHT]) {
        error_set(err, ERROR_INPUT, "no test catches a mutant, so there is nothing to choose by");
        return FAIL_HINT(err, "widen the corpus; 'killrate mutants --survived' lists the mutants");
    }
    error_set(err, ERROR_INPUT, "no test that catches anything fits the budget");
    return FAIL_HINT(err, "raise --budget; 'killrate rank' shows the costs");
}

/* Only Ctrl-C makes it fail: a list is worth having even where it cannot be run. */
static bool run_for_real(struct context *context, struct selection_report *report,
                         struct error *err)
{
    const struct matrix *matrix = report->proposal->ranking->matrix;
    struct ids gate = report->proposal->gate;
    struct rerun rerun;
    struct reruns reruns = { .times = 1, .timing = true };
    for (size_t i = 0; i < gate.count; i++)
        LIST_PUSH(context->arena, &reruns.tests, matrix->tests.items[gate.items[i]].id);
    if (matrix->run.imported && !settings_given(&context->settings, "runner"))
        report->not_run = "the matrix was imported, and no --runner is given";
    else if (settings_flag(&context->settings, "no-run"))
        report->not_run = "--no-run is given";
    else if (!context_rerun(context, matrix->run.runner, &rerun, err) ||
             !rerun_tests(context->arena, &rerun, &reruns, err))
        report->not_run = arena_strdup(context->arena, err->message);
    if (report->not_run || !reruns.results)
        return err->kind != ERROR_INTERRUPTED;
    report->wall_ms = reruns.wall_ms;
    report->suite_wall_ms = reruns.suite_ms;
    for (size_t i = 0; i < reruns.tests.count; i++) {
        struct tally tally = reruns.results[i].tally;
        if (!tally.passed && !tally.skipped)
            LIST_PUSH(context->arena, tally.failed ? &report->failed : &report->missing,
                      reruns.tests.items[i]);
    }
    return true;
}

static bool save(struct context *context, const struct selection_report *report, struct error *err)
{
    if (!provenance_record(context_store(context), report->proposal->ranking->matrix,
                           report->proposal->choice.tests, report->holdouts, err))
        progress_warn(context->progress, "'prove' will not know where this list came from: %s",
                      err->message);
    if (!report->output)
        return true;
    struct buffer text = { 0 };
    for (size_t i = 0; i < report->ids.count; i++)
        keep_list_add(&text, report->ids.items[i]);
    bool ok =
        outputs_write(context_store(context), report->output, buffer_text(&text), text.size, err);
    buffer_free(&text);
    return ok;
}

static bool run(struct context *context, struct error *err)
{
    struct arena *arena = context->arena;
    struct matrix *matrix;
    const char *aim = NULL;
    if (!find_aim(&context->settings, &aim, err) || !context_load(context, &matrix, err))
        return false;
    struct selection_report report = { .output = settings_text(&context->settings, "output") };
    if (!propose(context, context_rank(context, matrix), aim, &report.proposal, err))
        return false;
    if (!staleness_check(arena, &context->project, matrix, context_store(context), err))
        progress_warn(context->progress, "%s; %s", err->message, err->hint);
    const struct proposal *proposal = report.proposal;
    if (!check_chosen(proposal, err))
        return false;
    for (size_t i = 0; i < proposal->choice.tests.count; i++)
        LIST_PUSH(arena, &report.ids, matrix->tests.items[proposal->choice.tests.items[i]].id);
    strings_sort(&report.ids);
    for (enum split split = SPLIT_SITE; split < SPLIT_COUNT; split++)
        report.holdouts[split] = holdout_measure(proposal->selector, &proposal->goal, split);
    if (!run_for_real(context, &report, err) || !save(context, &report, err))
        return false;
    (context_format(context, "json") ? selection_print_json : selection_print)(arena, stdout,
                                                                               &report);
    if (!report.failed.count)
        return true;
    error_set(err, ERROR_CHECK, "'%s' fails when only the chosen tests run",
              report.failed.items[0]);
    return FAIL_HINT(err, "it is flaky or needs another test: 'killrate why' shows its clean runs");
}

const struct command command_select = {
    .name = "select",
    .order = 60,
    .summary = "choose the tests for a fast gate",
    .about = "Chooses from the stored matrix, tries its way of choosing on mutants that it held "
             "out, and runs the list in a copy of the project. 'killrate apply --keep-list' makes "
             "the list the gate.",
    .examples = "killrate select --budget 30s -o keep.txt\n"
                "killrate select --budget 20% --pin tests/test_smoke.py\n"
                "killrate select --lossless --format json",
    .formats = "table|json",
    .options = options,
    .declare = declare,
    .passes = true,
    .run = run,
};
