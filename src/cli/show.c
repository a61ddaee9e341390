#include "cli/show.h"

#include "report/matrix_json.h"
#include "report/ranking_table.h"
#include "report/summary.h"

static const struct option options[] = {
    { .name = "by",
      .kind = OPTION_CHOICE,
      .value = "rate|kills|unique|added",
      .fallback = "rate",
      .help = "the order within KEEP and within the rest" },
    { .name = "all", .help = "show every test of a long ranking" },
    { 0 },
};

void show_declare(struct arena *arena, struct settings *settings)
{
    context_declare_budget(arena, settings);
    settings_declare(arena, settings, options);
}

bool show_ranking(struct context *context, const struct matrix *matrix, struct error *err)
{
    (void)err;
    struct arena *arena = context->arena;
    const struct ranking *ranking = context_rank(context, matrix);
    bool all = settings_flag(&context->settings, "all");
    struct strings summary = summary_lines(arena, ranking);
    if (context_format(context, "json")) {
        matrix_json_write(stdout, ranking, false);
    } else if (context_format(context, "csv")) {
        table_print_csv(stdout, ranking_table_full(arena, ranking));
    } else if (context_format(context, "markdown")) {
        table_print_markdown(stdout, ranking_table(arena, ranking, all));
        putchar('\n');
        for (size_t i = 0; i < summary.count; i++)
            printf("- %s\n", markdown_escape(arena, summary.items[i]));
        return true;
    } else {
        table_print(stdout, ranking_table(arena, ranking, all));
        putchar('\n');
        for (size_t i = 0; i < summary.count; i++)
            puts(text_printable(arena, summary.items[i]));
        return true;
    }
    for (size_t i = 0; i < summary.count; i++)
        progress_note(context->progress, "%s", summary.items[i]);
    return true;
}
