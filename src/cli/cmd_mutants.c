#include "cli/command.h"
#include "corpus/corpus.h"
#include "report/matrix_json.h"
#include "report/mutant_table.h"
#include "runners/runner.h"

static const struct option options[] = {
    { .name = "survived", .help = "list the stored mutants that no test caught" },
    { 0 },
};

static void declare(struct arena *arena, struct settings *settings)
{
    corpus_declare(arena, settings);
    runners_declare(arena, settings);
}

static bool gather(struct context *context, struct matrix **matrix, struct error *err)
{
    const struct runner *runner;
    if (!runner_choose(&context->project, &context->settings, &runner, err) &&
        settings_given(&context->settings, "runner"))
        return false;
    *matrix = matrix_new(context->arena);
    struct corpus corpus = { .matrix = *matrix,
                             .project = &context->project,
                             .settings = &context->settings,
                             .progress = context->progress,
                             .languages = runner ? runner->languages : NULL };
    return corpus_gather(&corpus, err) && corpus_choose(&corpus, err);
}

static bool run(struct context *context, struct error *err)
{
    struct arena *arena = context->arena;
    bool survived = settings_flag(&context->settings, "survived");
    struct matrix *matrix;
    if (!(survived ? context_load(context, &matrix, err) : gather(context, &matrix, err)))
        return false;
    struct catches catches = catches_index(arena, matrix);
    struct ids listed = { 0 };
    for (uint32_t m = 0; m < matrix->mutants.count; m++)
        if (!survived || catches.status[m] == STATUS_SURVIVED)
            LIST_PUSH(arena, &listed, m);
    if (context_format(context, "json"))
        matrix_json_write_mutants(stdout, matrix, &catches, listed);
    else if (listed.count)
        table_print(stdout, mutant_table(arena, matrix, listed));
    if (!survived) {
        progress_note(context->progress, "%zu mutant%s", listed.count, text_plural(listed.count));
        return corpus_check(matrix, err);
    }
    progress_note(context->progress, "%zu survived; besides, %zu unreached and %zu unknown",
                  listed.count, catches.status_counts[STATUS_UNREACHED],
                  catches.status_counts[STATUS_UNKNOWN]);
    return true;
}

const struct command command_mutants = {
    .name = "mutants",
    .order = 30,
    .summary = "list and check the mutants without running tests",
    .examples = "killrate mutants --source src/cart.py\n"
                "killrate mutants --mutations bugs.json\n"
                "killrate mutants --survived",
    .formats = "table|json",
    .options = options,
    .declare = declare,
    .run = run,
};
