#include "cli/command.h"
#include "report/matrix_json.h"

static bool run(struct context *context, struct error *err)
{
    struct matrix *matrix;
    if (!context_load(context, &matrix, err))
        return false;
    matrix_json_write(stdout, context_rank(context, matrix), true);
    return true;
}

const struct command command_export = {
    .name = "export",
    .order = 120,
    .summary = "write out the whole stored matrix",
    .examples = "killrate export --format json > matrix.json",
    .formats = "json",
    .declare = context_declare_budget,
    .run = run,
};
