#include "base/file.h"
#include "cli/command.h"
#include "policy/apply.h"
#include "policy/imported_ids.h"
#include "policy/other_files.h"
#include "report/matrix_json.h"
#include "report/table.h"
#include "run/rerun.h"

static const struct option options[] = {
    { .name = "keep-list",
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "the tests for the gate, one id a line; the others go to nightly" },
    { .name = "owner",
      .kind = OPTION_TEXT,
      .value = "NAME",
      .help = "who owns new freezes (default: git's user)" },
    { .name = "dry-run", .letter = 'n', .help = "show what would change, and change nothing" },
    { 0 },
};

static void declare(struct arena *arena, struct settings *settings)
{
    context_declare_budget(arena, settings);
    runners_declare(arena, settings);
    settings_declare(arena, settings, other_files_options);
}

/* The gate knows tests only by the runner's ids. Without a runner there is no gate to mislead. */
static bool fit_imported(struct context *context, struct matrix *matrix, struct ids *unfit,
                         struct error *err)
{
    struct rerun rerun;
    struct gate_result listed;
    if (!matrix->run.imported || !context_rerun(context, NULL, &rerun, &(struct error){ 0 }))
        return true;
    if (!rerun_gate(context->arena, &rerun, &(struct gate_request){ .aim = GATE_LIST }, &listed,
                    err)) {
        progress_warn(context->progress, "nothing shows that the imported ids fit the runner: %s",
                      err->message);
        return err->kind != ERROR_INTERRUPTED;
    }
    *unfit = imported_ids_translate(matrix, listed.tests);
    if (unfit->count < matrix->tests.count || !listed.tests.count)
        return true;
    error_set(err, ERROR_INPUT,
              "the imported ids, such as '%s', fit none of the %s runner's, such as '%s'",
              matrix->tests.items->id, rerun.runner->name, *listed.tests.items);
    return FAIL_HINT(err, "import a report of these tests, or measure them with 'killrate run'");
}

/* Without what is written beside the store. */
static struct strings written_files(const struct context *context, const struct plan *plan)
{
    struct strings paths = { 0 };
    for (size_t i = 0; i < plan->batch.files.count; i++) {
        const char *path = plan->batch.files.items[i].path;
        if (!text_starts_with(path, context_store(context)))
            LIST_PUSH(context->arena, &paths, path_below(context->project.root, path));
    }
    return paths;
}

static void print_json(const struct context *context, const struct plan *plan, bool dry)
{
    struct json_writer out = { .file = stdout, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_put_bool(&out, "dry_run", dry);
    json_open(&out, "actions", '[');
    for (size_t i = 0; i < plan->actions.count; i++) {
        const struct action *action = &plan->actions.items[i];
        json_open(&out, NULL, '{');
        json_put_text(&out, "test", action->test);
        json_put_text(&out, "from", action->from);
        json_put_text(&out, "to", action->to);
        json_put_text(&out, "why", action->why);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    json_put_strings(&out, "files", written_files(context, plan));
    for (enum tier tier = TIER_GATE; tier < TIER_COUNT; tier++)
        json_put_integer(&out, tier_name(tier), (long long)plan->tier_counts[tier]);
    json_put_integer(&out, "frozen", (long long)plan->frozen);
    json_put_strings(&out, "notes", plan->remarks);
    json_close(&out, '}');
}

static void print_table(const struct context *context, const struct plan *plan, bool dry)
{
    struct text_table *table = table_new(context->arena, "test|from|to|why");
    for (size_t i = 0; i < plan->actions.count; i++) {
        const struct action *action = &plan->actions.items[i];
        table_add(table, action->test, action->from, action->to, action->why, NULL);
    }
    if (table->rows.count) {
        table_print(stdout, table);
        putchar('\n');
    }
    struct strings files = written_files(context, plan);
    for (size_t i = 0; i < files.count; i++)
        printf("%s %s\n", dry ? "Would write" : "Wrote", files.items[i]);
    if (!files.count)
        puts("Nothing to change.");
    printf("%zu in the gate, %zu nightly, %zu in the attic, %zu frozen.\n",
           plan->tier_counts[TIER_GATE], plan->tier_counts[TIER_NIGHTLY],
           plan->tier_counts[TIER_ATTIC], plan->frozen);
    for (size_t i = 0; i < plan->remarks.count; i++)
        printf("Note: %s.\n", text_printable(context->arena, plan->remarks.items[i]));
    if (files.count && !dry)
        puts("Next: commit these files, and run 'killrate gate'.");
}

static bool run(struct context *context, struct error *err)
{
    struct arena *arena = context->arena;
    const char *list_path = settings_text(&context->settings, "keep-list");
    bool dry = settings_flag(&context->settings, "dry-run");
    struct matrix *matrix;
    struct keep_list list;
    struct ids keep, unfit = { 0 };
    if (!context_load(context, &matrix, err) ||
        (list_path && (!keep_list_read(arena, list_path, &list, err) ||
                       !keep_list_resolve(arena, &list, matrix, &keep, err))) ||
        !fit_imported(context, matrix, &unfit, err))
        return false;
    struct application application = { .project = &context->project,
                                       .settings = &context->settings,
                                       .unfit = unfit,
                                       .ranking = context_rank(context, matrix),
                                       .store = context_store(context),
                                       .keep = list_path ? &keep : NULL,
                                       .owner = settings_text(&context->settings, "owner") };
    struct plan plan;
    if (!apply_plan(arena, &application, &plan, err) || (!dry && !batch_commit(&plan.batch, err)))
        return false;
    (context_format(context, "json") ? print_json : print_table)(context, &plan, dry);
    return true;
}

const struct command command_apply = {
    .name = "apply",
    .order = 62,
    .summary = "carry out the verdicts, or a keep list",
    .about = "TAUTOLOGY goes to the attic, DEFER and unselected tests to nightly, and QUARANTINE "
             "gets a freeze. Tests whose verdict improved come back. No test is deleted.",
    .examples = "killrate apply --dry-run\n"
                "killrate apply --keep-list keep.txt --owner payments-team",
    .formats = "table|json",
    .options = options,
    .declare = declare,
    .passes = true,
    .run = run,
};
