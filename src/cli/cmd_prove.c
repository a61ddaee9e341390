#include "base/file.h"
#include "cli/command.h"
#include "corpus/corpus.h"
#include "formats/keep_list.h"
#include "report/proof_report.h"
#include "run/measure.h"

static const struct option options[] = {
    { .name = "keep-list",
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "the tests that were kept, one id a line" },
    { .name = "all", .help = "show every mutant of a long table" },
    { 0 },
};

static void declare(struct arena *arena, struct settings *settings)
{
    measure_declare(arena, settings);
    context_declare_budget(arena, settings);
}

static bool read_list(struct context *context, struct keep_list *list, struct error *err)
{
    const char *path = settings_text(&context->settings, "keep-list");
    if (!path) {
        error_set(err, ERROR_INPUT, "prove needs --keep-list");
        return FAIL_HINT(err, "write the ids of the tests that you kept in a file, one a line");
    }
    return keep_list_read(context->arena, path, list, err) && keep_list_check_filled(list, err);
}

static bool asks_to_measure(const struct settings *settings)
{
    const struct setting *command = settings_find(settings, "test-command");
    return corpus_is_named(settings) || (command && command->on_command_line) ||
           settings->passed.count || settings_find(settings, "quick")->on_command_line;
}

static void warn_if_stale(struct context *context, const struct matrix *matrix)
{
    for (size_t f = 0; f < matrix->files.count && !matrix->run.imported; f++) {
        const struct source_file *file = &matrix->files.items[f];
        const char *path = project_path(context->arena, &context->project, file->path);
        if (file->content.data && file_exists(path) && file_hash(path) != file->hash) {
            progress_warn(context->progress,
                          "'%s' changed since it was measured; 'killrate run' measures again",
                          file->path);
            return;
        }
    }
}

static void print_report(struct context *context, const struct proof_report *report)
{
    struct arena *arena = context->arena;
    struct strings summary = proof_summary(arena, report);
    if (context_format(context, "json")) {
        proof_write_json(stdout, report);
        for (size_t i = 0; i < summary.count; i++)
            progress_note(context->progress, "%s", summary.items[i]);
        return;
    }
    table_print(stdout,
                proof_table(arena, report->proof, settings_flag(&context->settings, "all")));
    putchar('\n');
    for (size_t i = 0; i < summary.count; i++)
        puts(text_printable(arena, summary.items[i]));
}

static bool check_findings(const struct proof *proof, struct error *err)
{
    size_t unknown = proof->finding_counts[FINDING_UNKNOWN];
    size_t lost = proof->finding_counts[FINDING_LOST];
    if (!corpus_check(proof->matrix, err))
        return false;
    if (!proof->rows.count) {
        error_set(err, ERROR_UNTRUSTED, "every mutant is unviable, so nothing is proved");
        return FAIL_HINT(err, "'killrate why MUTANT' says why one was dropped");
    }
    if (unknown) {
        error_set(err, ERROR_UNTRUSTED, "unknown cells could change the answer for %zu mutant%s",
                  unknown, text_plural(unknown));
        return FAIL_HINT(err, proof->partial
                                  ? "'killrate prove --quick' runs the cells that decide, and goes "
                                    "on where it stopped"
                                  : "'killrate why MUTANT' shows which tests have no result");
    }
    if (!lost)
        return true;
    error_set(err, ERROR_CHECK, "the list loses %zu mutant%s that the whole suite catches", lost,
              text_plural(lost));
    return FAIL_HINT(err,
                     "add a test that catches each, or let 'killrate select --lossless' choose");
}

static bool run(struct context *context, struct error *err)
{
    struct keep_list list;
    struct matrix *matrix;
    struct ids tests;
    if (!read_list(context, &list, err) ||
        !(asks_to_measure(&context->settings) ? context_measure(context, &list, &matrix, err)
                                              : context_load(context, &matrix, err)) ||
        !keep_list_resolve(context->arena, &list, matrix, &tests, err))
        return false;
    warn_if_stale(context, matrix);
    struct provenance held_out;
    bool chosen_here = provenance_find(context_store(context), matrix, tests, &held_out);
    const struct proof *proof = proof_new(context->arena, matrix, tests);
    uint64_t seed = (uint64_t)settings_integer(&context->settings, "seed");
    print_report(context, &(struct proof_report){ proof, control_run(proof, seed, chosen_here),
                                                  chosen_here ? &held_out : NULL });
    return check_findings(proof, err);
}

const struct command command_prove = {
    .name = "prove",
    .order = 50,
    .summary = "check that a subset of the tests catches all that the suite does",
    .about =
        "Reads the stored matrix, or measures first when given mutants, a test command or --quick. "
        "Exit 1 means that the list loses a catch; exit 2, that a mutant is invalid or an "
        "answer unknown. On a whole matrix it compares the list with random ones.",
    .examples = "killrate prove --keep-list kept.txt\n"
                "killrate prove --keep-list kept.txt --quick --max-time 20m\n"
                "killrate prove --keep-list kept.txt --mutations bugs.json\n"
                "killrate prove --keep-list kept.txt --patches bugs --build-command make "
                "--test-command './tests {test}' --results tap",
    .formats = "table|json",
    .options = options,
    .declare = declare,
    .passes = true,
    .run = run,
};
