#include "base/file.h"
#include "base/json.h"
#include "cli/command.h"
#include "formats/import.h"
#include "report/matrix_json.h"
#include "store/store.h"

static const struct option options[] = {
    { .name = "from",
      .kind = OPTION_CHOICE,
      .value = IMPORT_FORMATS,
      .help = "the report's format (default: detected)" },
    { 0 },
};

static bool save(struct context *context, const struct matrix *matrix, struct error *err)
{
    struct store *store = NULL;
    bool ok = context_prepare_store(context, err) &&
              store_open(context_store(context), &store, err) && store_save(store, matrix, err);
    store_close(store);
    return ok;
}

static void print_json(const struct import *import, const struct catches *catches)
{
    const struct matrix *matrix = import->matrix;
    struct json_writer out = { .file = stdout, .line_depth = 1 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_put_text(&out, "from", matrix->run.runner);
    json_put_integer(&out, "tests", (long long)matrix->tests.count);
    json_put_integer(&out, "mutants", (long long)matrix->mutants.count);
    json_put_bool(&out, "timed", matrix->run.timed);
    json_open(&out, "statuses", '{');
    for (int s = 0; s < STATUS_COUNT; s++)
        json_put_integer(&out, status_name(s), (long long)catches->status_counts[s]);
    json_close(&out, '}');
    json_put_strings(&out, "notes", import->notes);
    json_close(&out, '}');
}

static void print_summary(const struct matrix *matrix, const struct catches *catches)
{
    printf("imported %zu test%s and %zu mutant%s from %s", matrix->tests.count,
           text_plural(matrix->tests.count), matrix->mutants.count,
           text_plural(matrix->mutants.count), matrix->run.runner);
    for (int s = 0; s < STATUS_COUNT; s++)
        if (catches->status_counts[s] || s == STATUS_CAUGHT)
            printf("%s %zu %s", s ? "," : ":", catches->status_counts[s], status_name(s));
    puts("\nnext: killrate rank");
}

static bool run(struct context *context, struct error *err)
{
    struct strings arguments = context->settings.arguments;
    if (arguments.count != 1) {
        error_set(err, ERROR_INPUT, "import takes one report, and %zu were given", arguments.count);
        return FAIL_HINT(err, "for example: killrate import reports/mutation/mutation.json");
    }
    struct import import;
    const char *path = path_join(context->arena, context->project.start, arguments.items[0]);
    if (!import_read(context->arena, path, settings_text(&context->settings, "from"), &import,
                     err) ||
        !save(context, import.matrix, err))
        return false;
    if (!import.matrix->run.timed)
        LIST_PUSH(context->arena, &import.notes,
                  "there are no durations, so tests are ranked by their count of kills");
    if (!outcomes_tell_kills(import.matrix))
        LIST_PUSH(context->arena, &import.notes,
                  "the report does not tell a failed check from a crash, so both count as kills");
    for (size_t i = 0; i < import.notes.count; i++)
        progress_warn(context->progress, "%s", import.notes.items[i]);
    struct catches catches = catches_index(context->arena, import.matrix);
    if (context_format(context, "json"))
        print_json(&import, &catches);
    else
        print_summary(import.matrix, &catches);
    return true;
}

const struct command command_import = {
    .name = "import",
    .order = 121,
    .summary = "store another tool's matrix, for rank, prove, select and why",
    .arguments = "REPORT",
    .about = "Reads Stryker's JSON, PIT's mutations.xml, Major's folder, or CSV of test, mutant "
             "and outcome. It replaces the stored matrix; name another with --store to keep both.",
    .examples = "killrate import reports/mutation/mutation.json\n"
                "killrate import target/pit-reports/mutations.xml --store pit.db\n"
                "killrate import matrix.csv --from csv",
    .formats = "table|json",
    .options = options,
    .run = run,
};
