#include "cli/command.h"
#include "cli/show.h"

static bool run(struct context *context, struct error *err)
{
    struct matrix *matrix;
    return context_load(context, &matrix, err) && show_ranking(context, matrix, err);
}

const struct command command_rank = {
    .name = "rank",
    .order = 20,
    .summary = "show the stored ranking; nothing is run",
    .examples = "killrate rank --budget-ms 100\n"
                "killrate rank --by unique --all\n"
                "killrate rank --format csv > ranking.csv",
    .formats = SHOW_FORMATS,
    .declare = show_declare,
    .run = run,
};
