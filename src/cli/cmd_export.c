#include "cli/command.h"
#include "report/matrix_export.h"
#include "report/matrix_json.h"

static void warn_left_out(struct context *context, const struct matrix *matrix,
                          const struct catches *catches)
{
    size_t count = 0;
    for (size_t t = 0; t < matrix->tests.count; t++)
        count += !catches->votes[t];
    if (count)
        progress_warn(context->progress, "left out %zu test%s with no vote; --format json has all",
                      count, text_plural(count));
}

static bool run(struct context *context, struct error *err)
{
    struct matrix *matrix;
    if (!context_load(context, &matrix, err))
        return false;
    if (context_format(context, "json")) {
        matrix_json_write(stdout, context_rank(context, matrix), true);
        return true;
    }
    struct catches catches = catches_index(context->arena, matrix);
    warn_left_out(context, matrix, &catches);
    if (context_format(context, "csv"))
        matrix_export_csv(stdout, matrix, &catches);
    else
        matrix_export_stryker(stdout, matrix, &catches);
    return true;
}

const struct command command_export = {
    .name = "export",
    .order = 120,
    .summary = "write out the whole stored matrix",
    .examples = "killrate export --format json > matrix.json\n"
                "killrate export --format csv > matrix.csv\n"
                "killrate export --format stryker > mutation.json",
    .formats = "json|csv|stryker",
    .declare = context_declare_budget,
    .run = run,
};
