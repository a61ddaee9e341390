#include <stdlib.h>

#include "base/file.h"
#include "cli/assess.h"
#include "cli/command.h"
#include "report/matrix_json.h"
#include "report/overview_text.h"
#include "report/page.h"
#include "reuse/outputs.h"

static const struct option options[] = {
    { .name = "output",
      .letter = 'o',
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "write the page there; Markdown if FILE ends in .md" },
    { .name = "budget",
      .kind = OPTION_TEXT,
      .value = "TIME|PERCENT",
      .fallback = ASSESS_GATE_BUDGET,
      .help = "what the gate in the answer may cost: 30s, or a share of the suite" },
    { 0 },
};

static struct bytes page_of(const struct context *context, const struct overview *overview)
{
    return page_render(context->arena, overview, path_name(context->project.root), date_today());
}

static bool save(struct context *context, const struct overview *overview, const char *path,
                 struct error *err)
{
    struct arena *arena = context->arena;
    if (text_equal(path_real(arena, path), path_real(arena, context_store(context)))) {
        error_set(err, ERROR_INPUT, "'%s' is the stored matrix", path);
        return FAIL_HINT(err, "give -o a name such as report.html");
    }
    bool markdown = text_ends_with(path, ".md") ||
                    (context_format(context, "markdown") && !text_ends_with(path, ".html"));
    if (!markdown) {
        struct bytes page = page_of(context, overview);
        return outputs_write(context_store(context), path, page.data, page.size, err);
    }
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return FAIL_SYSTEM(err, "cannot write '%s'", path);
    overview_print_markdown(arena, out, overview, false);
    bool ok = fclose(out) == 0 ? outputs_write(context_store(context), path, text, size, err)
                               : FAIL_SYSTEM(err, "cannot write '%s'", path);
    free(text);
    return ok;
}

static void print_json(const struct overview *overview, const char *path)
{
    struct json_writer out = { .file = stdout, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_put_text(&out, "output", path);
    overview_json(&out, overview);
    json_close(&out, '}');
}

static bool run(struct context *context, struct error *err)
{
    const char *path = settings_text(&context->settings, "output");
    struct matrix *matrix;
    struct assessment assessment;
    if (!context_load(context, &matrix, err) ||
        !assess(context, context_rank(context, matrix), &assessment, err))
        return false;
    const struct overview *overview = overview_new(context->arena, &assessment);
    if (path && !save(context, overview, path, err))
        return false;
    if (context_format(context, "json"))
        print_json(overview, path);
    else if (context_format(context, "markdown"))
        overview_print_markdown(context->arena, stdout, overview, false);
    else if (context_format(context, "html") && !path)
        fputs(page_of(context, overview).data, stdout);
    else
        overview_print(context->arena, stdout, overview);
    fflush(stdout);
    if (path)
        progress_note(context->progress, "wrote %s", path);
    else if (context_format(context, "table"))
        progress_note(context->progress, "next: killrate report -o report.html");
    return true;
}

const struct command command_report = {
    .name = "report",
    .order = 110,
    .summary = "write the stored results as one page, or as a job summary",
    .about = "The page needs no network. It holds the source lines that the mutants change.",
    .examples = "killrate report -o report.html\n"
                "killrate report -o report.html --budget 30s\n"
                "killrate report --format markdown > summary.md",
    .formats = "table|json|markdown|html",
    .options = options,
    .declare = context_declare_budget,
    .run = run,
};
