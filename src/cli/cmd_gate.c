#include <fcntl.h>
#include <unistd.h>

#include "cli/command.h"
#include "policy/affected_tests.h"
#include "policy/ledger.h"
#include "policy/lists.h"
#include "report/matrix_json.h"
#include "run/rerun.h"

enum { LISTED_RECALLS = 10 };

static const struct option options[] = {
    { .name = "since",
      .kind = OPTION_TEXT,
      .value = "REF",
      .help = "also run the demoted tests that reach what changed since REF" },
    { .name = "nightly", .help = "run every test that is not frozen" },
    { .name = "list", .help = "print the ids, and run nothing" },
    { 0 },
};

struct gate {
    struct gate_request selection;
    size_t demoted, frozen; /* left out */
    struct strings recalled;
    struct gate_result result;
};

static void leave_out(struct context *context, struct gate *gate, const struct keep_entry *entry,
                      const struct affected_tests *affected)
{
    const char *reason = affected ? affected_tests_reason(affected, entry) : NULL;
    if (!reason) {
        strings_add(context->arena, &gate->selection.tests, entry->id, entry->uncommented, NULL);
        gate->demoted++;
        return;
    }
    if (gate->recalled.count < LISTED_RECALLS)
        progress_note(context->progress, "adding %s: %s", entry->id, reason);
    LIST_PUSH(context->arena, &gate->recalled, entry->id);
}

static bool choose(struct context *context, const struct ledger *ledger, struct gate *gate,
                   struct error *err)
{
    struct arena *arena = context->arena;
    const char *since = settings_text(&context->settings, "since");
    struct lists lists = { 0 };
    struct affected_tests affected;
    if (!settings_flag(&context->settings, "nightly") &&
        (!lists_load(arena, &context->project, &lists, err) ||
         (since && !affected_tests_open(arena, &context->project, since, &affected, err))))
        return false;
    for (size_t i = 0; i < ledger->freezes.count; i++)
        LIST_PUSH(arena, &gate->selection.tests, ledger->freezes.items[i].test);
    gate->frozen = ledger->freezes.count;
    for (enum tier tier = TIER_NIGHTLY; tier < TIER_COUNT; tier++)
        for (size_t i = 0; i < lists.listed[tier].entries.count; i++) {
            const struct keep_entry *entry = &lists.listed[tier].entries.items[i];
            if (keep_entry_find(entry, &ledger->tests) == NOT_FOUND)
                leave_out(context, gate, entry, since ? &affected : NULL);
        }
    strings_sort(&gate->selection.tests);
    if (gate->recalled.count > LISTED_RECALLS)
        progress_note(context->progress, "adding %zu more demoted tests",
                      gate->recalled.count - LISTED_RECALLS);
    return true;
}

/* With JSON on stdout, the runner's own output goes to stderr. */
static bool run_tests(struct context *context, struct gate *gate, struct error *err)
{
    struct rerun rerun;
    if (!context_rerun(context, NULL, &rerun, err))
        return false;
    int saved = context_format(context, "json") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (saved >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    bool ok = rerun_gate(context->arena, &rerun, &gate->selection, &gate->result, err);
    fflush(stdout);
    if (saved >= 0) {
        dup2(saved, STDOUT_FILENO);
        close(saved);
    }
    return ok;
}

static void print_json(const struct gate *gate)
{
    struct json_writer out = { .file = stdout, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_put_strings(&out, "tests", gate->result.tests);
    json_put_strings(&out, "recalled", gate->recalled);
    json_put_integer(&out, "demoted", (long long)gate->demoted);
    json_put_integer(&out, "frozen", (long long)gate->frozen);
    if (gate->selection.list_only)
        json_put_null(&out, "green");
    else
        json_put_bool(&out, "green", gate->result.green && gate->result.tests.count);
    json_close(&out, '}');
}

static void print_list(struct strings tests)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        keep_list_add(&text, tests.items[i]);
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

static bool run(struct context *context, struct error *err)
{
    struct ledger ledger;
    struct gate gate = { .selection = { .except = true,
                                        .list_only = settings_flag(&context->settings, "list") } };
    if (!ledger_load(context->arena, &context->project, &ledger, err) ||
        !ledger_check(&ledger, err) || !choose(context, &ledger, &gate, err) ||
        !run_tests(context, &gate, err))
        return false;
    size_t count = gate.result.tests.count;
    if (context_format(context, "json"))
        print_json(&gate);
    else if (gate.selection.list_only)
        print_list(gate.result.tests);
    progress_note(context->progress, "gate: %zu test%s; %zu demoted and %zu frozen are left out",
                  count, text_plural(count), gate.demoted, gate.frozen);
    if (!count) {
        error_set(err, ERROR_CHECK, "the gate runs no test");
        return FAIL_HINT(err, "check that the tests load, and see nightly.txt, attic.txt and "
                              "'killrate freeze list'");
    }
    return gate.result.green ||
           FAIL(err, ERROR_CHECK,
                gate.selection.list_only ? "not all tests could be listed" : "the gate is red");
}

const struct command command_gate = {
    .name = "gate",
    .order = 64,
    .summary = "run every test that is not demoted or frozen",
    .about = "Checks the freezes, then runs the project's own runner in the project's own folder. "
             "New tests run by default. It needs no stored matrix, and never retries.",
    .examples = "killrate gate --since origin/main\n"
                "killrate gate --nightly -- --junitxml=report.xml\n"
                "killrate gate --list",
    .formats = "table|json",
    .options = options,
    .declare = runners_declare,
    .passes = true,
    .run = run,
};
