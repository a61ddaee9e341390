#include "cli/show.h"

#include <stdlib.h>

#include "base/file.h"
#include "cli/assess.h"
#include "report/annotations.h"
#include "report/matrix_json.h"
#include "report/overview_text.h"
#include "report/ranking_table.h"
#include "report/summary.h"

static const struct option options[] = {
    { .name = "by",
      .kind = OPTION_CHOICE,
      .value = "rate|kills|unique|added",
      .fallback = "rate",
      .help = "the order within KEEP and within the rest" },
    { .name = "all", .help = "show every test of a long ranking" },
    { .name = "github",
      .fallback = "true",
      .help = "under GitHub Actions, annotate and add a job summary; --no-github turns it off" },
    { 0 },
};

void show_declare(struct arena *arena, struct settings *settings)
{
    context_declare_budget(arena, settings);
    settings_declare(arena, settings, options);
}

static bool print_markdown(struct context *context, const struct ranking *ranking, FILE *out,
                           bool all, struct error *err)
{
    struct assessment assessment;
    if (!assess(context, ranking, &assessment, err))
        return false;
    overview_print_markdown(context->arena, out, overview_new(context->arena, &assessment), all);
    return true;
}

static bool append_job_summary(struct context *context, const struct ranking *ranking,
                               const char *path, struct error *err)
{
    FILE *out = fopen(path, "ae");
    if (!out)
        return FAIL_SYSTEM(err, "cannot open '%s'", path);
    fputc('\n', out);
    bool printed = print_markdown(context, ranking, out, false, err);
    bool written = !ferror(out);
    return (fclose(out) == 0 && written) ? printed : FAIL_SYSTEM(err, "cannot write '%s'", path);
}

/* The runner reads annotations from both streams. Whoever asks for Markdown places it. */
static void tell_github(struct context *context, const struct ranking *ranking)
{
    const char *summary = getenv("GITHUB_STEP_SUMMARY");
    struct error err;
    if (text_equal(getenv("GITHUB_ACTIONS"), "true"))
        annotations_print(context_format(context, "table") ? stdout : stderr, ranking,
                          path_below(context->project.top, context->project.root));
    if (summary && *summary && !context_format(context, "markdown") &&
        !append_job_summary(context, ranking, summary, &err))
        progress_warn(context->progress, "no job summary: %s", err.message);
}

bool show_ranking(struct context *context, const struct matrix *matrix, struct error *err)
{
    struct arena *arena = context->arena;
    const struct ranking *ranking = context_rank(context, matrix);
    bool all = settings_flag(&context->settings, "all"), table = context_format(context, "table");
    if (table) {
        table_print(stdout, ranking_table(arena, ranking, all));
        putchar('\n');
    } else if (context_format(context, "json")) {
        matrix_json_write(stdout, ranking, false);
    } else if (context_format(context, "csv")) {
        table_print_csv(stdout, ranking_table_full(arena, ranking));
    } else if (!print_markdown(context, ranking, stdout, all, err)) {
        return false;
    }
    fflush(stdout);
    struct strings summary = summary_lines(arena, ranking, assess_doubts(context, ranking));
    for (size_t i = 0; i < summary.count; i++) {
        const char *line = text_printable(arena, summary.items[i]);
        if (table)
            puts(line);
        else
            progress_note(context->progress, "%s", line);
    }
    if (settings_flag(&context->settings, "github"))
        tell_github(context, ranking);
    return true;
}
