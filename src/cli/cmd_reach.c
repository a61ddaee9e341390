#include "cli/command.h"
#include "policy/ledger.h"
#include "policy/lists.h"
#include "policy/other_files.h"
#include "policy/reach_build.h"
#include "policy/staleness.h"
#include "report/matrix_json.h"
#include "run/measure.h"

static void declare(struct arena *arena, struct settings *settings)
{
    measure_declare_tracing(arena, settings);
    settings_declare(arena, settings, other_files_options);
}

static void print(const struct context *context, const struct matrix *matrix, size_t demoted,
                  struct ids unknown, bool changed)
{
    struct strings ids = { 0 };
    for (size_t i = 0; i < unknown.count; i++)
        LIST_PUSH(context->arena, &ids, matrix->tests.items[unknown.items[i]].id);
    if (context_format(context, "json")) {
        struct json_writer out = { .file = stdout, .line_depth = 2 };
        json_open(&out, NULL, '{');
        json_put_integer(&out, "format", JSON_FORMAT);
        json_put_integer(&out, "demoted", (long long)demoted);
        json_put_strings(&out, "unknown", ids);
        json_put_bool(&out, "changed", changed);
        json_close(&out, '}');
        return;
    }
    printf("%s " REACH_FILE ", with the reach of %zu of %zu demoted tests.\n",
           changed ? "Wrote" : "Nothing changed in", demoted - ids.count, demoted);
    if (ids.count)
        printf("'killrate gate --since' always runs the others, such as '%s'.\n",
               text_printable(context->arena, *ids.items));
}

static bool run(struct context *context, struct error *err)
{
    struct arena *arena = context->arena;
    const struct project *project = &context->project;
    struct measurement request = { .project = project,
                                   .settings = &context->settings,
                                   .progress = context->progress,
                                   .only_traces = true };
    struct lists lists;
    struct ledger ledger;
    struct matrix *matrix;
    if (!lists_load(arena, project, &lists, err) || !ledger_load(arena, project, &ledger, err))
        return false;
    struct ids demoted = { 0 }, unknown;
    struct batch batch = { .arena = arena };
    if (!lists.tiers.count)
        matrix = matrix_new(arena);
    else if (!measure(arena, &request, &matrix, err) ||
             !staleness_check(arena, project, matrix, context_store(context), err))
        return false;
    ledger_mark(&ledger, matrix);
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (lists_tier(&lists, matrix->tests.items[t].id) != TIER_GATE)
            LIST_PUSH(arena, &demoted, t);
    if (!reach_build(&batch, (struct reach_source){ project, &context->settings, matrix, demoted },
                     &unknown, err) ||
        !batch_commit(&batch, err))
        return false;
    print(context, matrix, demoted.count, unknown, batch.files.count > 0);
    return true;
}

const struct command command_reach = {
    .name = "reach",
    .order = 65,
    .summary = "trace what the demoted tests depend on, for gate --since",
    .about = "Runs each test once, traced, in a copy of the project, and writes "
             ".killrate/reach.txt. It runs no mutant and needs no stored matrix.",
    .examples = "killrate reach\n"
                "killrate reach --jobs 4 -- tests/unit",
    .formats = "table|json",
    .declare = declare,
    .passes = true,
    .run = run,
};
