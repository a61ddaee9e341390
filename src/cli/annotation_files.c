#include "cli/annotation_files.h"

#include <string.h>

#include "analysis/outrank.h"
#include "base/file.h"
#include "report/annotations_json.h"
#include "reuse/outputs.h"

/* GitHub refuses a file with more. */
enum { MOST_ANNOTATIONS = 25000 };

static const struct option options[] = {
    { .name = "sarif",
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "also write tautologies and survivors there, as SARIF" },
    { .name = "code-quality",
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "also write them there, as a GitLab Code Quality report" },
    { 0 },
};

/* For each option. */
static char *(*const writers[])(struct arena *, struct annotations) = { annotations_sarif,
                                                                        annotations_code_quality };

void annotation_files_declare(struct arena *arena, struct settings *settings)
{
    settings_declare(arena, settings, options);
}

static const char *folder_of(const struct context *context)
{
    return path_below(context->project.top, context->project.root);
}

/* `open` counts the mutants that may yet survive. */
static bool write_files(const struct context *context, struct annotations annotations, size_t open,
                        struct error *err)
{
    struct arena *arena = context->arena;
    const char *store = context_store(context);
    size_t left_out =
        annotations.count > MOST_ANNOTATIONS ? annotations.count - MOST_ANNOTATIONS : 0;
    annotations.count -= left_out;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const char *path = settings_text(&context->settings, options[i].name);
        if (!path)
            continue;
        if (file_exists(path) && text_equal(path_real(arena, path), path_real(arena, store))) {
            error_set(err, ERROR_INPUT, "'%s' is the stored matrix", path);
            return FAIL_HINT(err, "give --%s another name", options[i].name);
        }
        const char *text = writers[i](arena, annotations);
        if (!context_prepare_store(context, err) ||
            !outputs_write(store, path, text, strlen(text), err))
            return false;
        if (open)
            progress_warn(context->progress,
                          "'%s' may lack survivors: the result of %zu mutant%s is not known", path,
                          open, text_plural(open));
        if (left_out)
            progress_warn(context->progress, "'%s' holds the first %d findings, and lacks %zu",
                          path, MOST_ANNOTATIONS, left_out);
    }
    return true;
}

bool annotation_files_write(const struct context *context, const struct ranking *ranking,
                            struct ids tests, struct ids mutants, struct error *err)
{
    struct arena *arena = context->arena;
    struct uncaught uncaught = outrank_uncaught(arena, ranking, mutants);
    struct ids survivors = { 0 };
    for (size_t i = 0; i < uncaught.lines.count; i++)
        for (size_t k = 0; k < uncaught.lines.items[i].mutants.count; k++)
            LIST_PUSH(arena, &survivors, uncaught.lines.items[i].mutants.items[k]);
    return write_files(context,
                       annotations_of(arena, ranking, tests, survivors, folder_of(context)),
                       uncaught.open, err);
}

bool annotation_files_write_all(struct context *context, const struct matrix *matrix,
                                struct error *err)
{
    bool wanted = false;
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        wanted |= settings_given(&context->settings, options[i].name);
    if (!wanted)
        return true;
    const struct ranking *ranking = context_rank(context, matrix);
    return write_files(context, annotations_of_all(context->arena, ranking, folder_of(context)),
                       ranking->catches.status_counts[STATUS_UNKNOWN], err);
}
