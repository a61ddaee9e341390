#include <fcntl.h>
#include <unistd.h>

#include "cli/command.h"
#include "policy/other_files.h"
#include "report/gate_report.h"
#include "run/rerun.h"

static const struct option options[] = {
    { .name = "since",
      .kind = OPTION_TEXT,
      .value = "REF",
      .help = "also run the demoted tests that a change since REF may affect" },
    { .name = "nightly", .help = "run every test that is not frozen" },
    { .name = "list", .help = "print the ids, and run no test" },
    { .name = "why", .help = "like --list, with the reason for each test" },
    { 0 },
};

static void declare(struct arena *arena, struct settings *settings)
{
    runners_declare(arena, settings);
    settings_declare(arena, settings, other_files_options);
}

/* With JSON on stdout, the runner's own output goes to stderr. */
static bool run_tests(struct context *context, const struct gate_request *request,
                      struct gate_result *result, struct error *err)
{
    struct rerun rerun;
    if (!context_rerun(context, NULL, &rerun, err))
        return false;
    int saved = context_format(context, "json") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (saved >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    bool ok = rerun_gate(context->arena, &rerun, request, result, err);
    fflush(stdout);
    if (saved >= 0) {
        dup2(saved, STDOUT_FILENO);
        close(saved);
    }
    return ok;
}

static bool judge(const struct gate_result *result, struct error *err)
{
    if (result->green && !result->tests.count && !result->unseen) {
        error_set(err, ERROR_CHECK, "the gate runs no test");
        return FAIL_HINT(err,
                         "check that the project's own command runs some, and see nightly.txt, "
                         "attic.txt and 'killrate freeze list'");
    }
    if (result->green)
        return true;
    error_set(err, ERROR_CHECK, "the gate is red");
    if (!result->failed.count && result->tests.count &&
        result->left_out.count + result->unloaded.count)
        error_hint(err,
                   "if a coverage threshold failed, it lacks the demoted tests: check it under "
                   "'killrate gate --nightly', and turn it off here, as with -- --no-cov");
    return false;
}

static bool run(struct context *context, struct error *err)
{
    const struct settings *settings = &context->settings;
    bool why = settings_flag(settings, "why"), lists = why || settings_flag(settings, "list");
    struct ledger ledger;
    struct gate_choice choice;
    struct gate_result result;
    struct gate_report report = { &choice, &result, settings_flag(settings, "nightly") };
    if (!ledger_load(context->arena, &context->project, &ledger, err) ||
        !ledger_check(&ledger, err) ||
        !gate_choose(context->arena, &context->project, settings, &ledger, &choice, err))
        return false;
    choice.request.aim = lists ? GATE_LIST : GATE_RUN;
    gate_report_additions(report, context->progress);
    if (!run_tests(context, &choice.request, &result, err))
        return false;
    gate_choice_settle(&choice, &result);
    if (context_format(context, "json"))
        gate_report_json(report, stdout);
    else if (lists)
        gate_report_list(report, why, stdout);
    gate_report_outcome(report, context->progress);
    return judge(&result, err);
}

const struct command command_gate = {
    .name = "gate",
    .order = 64,
    .summary = "run every test that is not demoted or frozen",
    .about = "Checks the freezes, then runs the project's own test command in its own folder, less "
             "those tests. New tests run by default. It needs no stored matrix.",
    .examples = "killrate gate --since origin/main\n"
                "killrate gate --nightly -- --junitxml=report.xml\n"
                "killrate gate --list --why --since origin/main",
    .formats = "table|json",
    .options = options,
    .declare = declare,
    .passes = true,
    .run = run,
};
