#include "cli/annotation_files.h"
#include "cli/command.h"
#include "cli/show.h"
#include "corpus/corpus.h"
#include "run/measure.h"

static void declare(struct arena *arena, struct settings *settings)
{
    measure_declare(arena, settings);
    show_declare(arena, settings);
    annotation_files_declare(arena, settings);
}

static bool run(struct context *context, struct error *err)
{
    struct matrix *matrix;
    return context_measure(context, NULL, &matrix, err) && show_ranking(context, matrix, err) &&
           annotation_files_write_all(context, matrix, err) && corpus_check(matrix, err);
}

const struct command command_run = {
    .name = "run",
    .order = 10,
    .summary = "measure every test against every mutant, and rank the tests",
    .about = "Works in copies of the project. Mutated code runs with your rights. Results that "
             "still hold are reused, so the same command goes on after an interruption.",
    .examples = "killrate run --quick\n"
                "killrate run --max-time 30x -- tests/unit\n"
                "killrate run --since origin/main --max-time 10m\n"
                "killrate run --source src/cart --budget-ms 500\n"
                "killrate run --mutations bugs.json --format json",
    .formats = SHOW_FORMATS,
    .declare = declare,
    .passes = true,
    .run = run,
};
