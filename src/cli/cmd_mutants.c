#include <string.h>

#include "base/file.h"
#include "cli/command.h"
#include "corpus/corpus.h"
#include "corpus/saved.h"
#include "report/history_lines.h"
#include "report/matrix_json.h"
#include "report/mutant_table.h"
#include "runners/runner.h"

enum { SHORTEST_COMMIT = 7 };

static const struct option options[] = {
    { .name = "survived", .help = "list the stored mutants that no test caught" },
    { .name = "save",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "ID",
      .help = "pin this generated or history mutant into " CORPUS_FOLDER "/" },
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

static bool is_commit(const char *id)
{
    return strlen(id) >= SHORTEST_COMMIT && !id[strspn(id, "0123456789abcdef")];
}

/* A commit may be given with more digits than its id has, or fewer. */
static bool find_mutant(struct arena *arena, const struct matrix *matrix, const char *id,
                        const struct mutant **found, struct error *err)
{
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        *found = &matrix->mutants.items[m];
        const char *own = (*found)->id;
        if (text_equal(own, id) || (is_commit(id) && is_commit(own) &&
                                    (text_starts_with(own, id) || text_starts_with(id, own))))
            return true;
    }
    struct strings near = text_closest(arena, id, matrix_mutant_ids(arena, matrix), 3);
    error_set(err, ERROR_INPUT, "no mutant is called '%s'", id);
    return near.count ? FAIL_HINT(err, "did you mean %s?", strings_join(arena, near, ", "))
                      : FAIL_HINT(err, "give the options with which 'killrate mutants' lists it");
}

static const char *saved_path(struct arena *arena, const struct mutant *mutant)
{
    return arena_printf(arena, CORPUS_FOLDER "/%s.patch", mutant->id);
}

static bool check_savable(struct context *context, const struct matrix *matrix,
                          const struct mutant *mutant, struct error *err)
{
    struct arena *arena = context->arena;
    const char *path = project_path(arena, &context->project, saved_path(arena, mutant));
    if (mutant->rejection) {
        error_set(err, ERROR_INPUT, "cannot save '%s': %s", mutant->id, mutant->reason);
        return FAIL_HINT(err, "write the bug for today's code as a patch in " CORPUS_FOLDER "/");
    }
    if (mutant_is_hand_written(mutant) && !file_exists(path)) {
        error_set(err, ERROR_INPUT, "'%s' is written by hand already", mutant->id);
        return FAIL_HINT(err, "move its file into " CORPUS_FOLDER "/");
    }
    struct bytes patch = saved_patch(arena, matrix, mutant), old;
    if (mutant_is_hand_written(mutant) || !file_exists(path) ||
        (file_read(arena, path, &old, err) && old.size == patch.size &&
         memcmp(old.data, patch.data, old.size) == 0))
        return true;
    error_set(err, ERROR_INPUT, "'%s' exists, and holds something else", saved_path(arena, mutant));
    return FAIL_HINT(err, "remove it to save the mutant again");
}

/* Checks all before it writes any. */
static bool save(struct context *context, struct strings ids, struct error *err)
{
    struct arena *arena = context->arena;
    for (size_t i = 0; i < ids.count; i++)
        if (is_commit(ids.items[i]))
            LIST_PUSH(arena, &settings_find(&context->settings, "fix")->values, ids.items[i]);
    struct matrix *matrix;
    const struct mutant **mutants = ARENA_ARRAY(arena, const struct mutant *, ids.count);
    bool ok = gather(context, &matrix, err);
    for (size_t i = 0; ok && i < ids.count; i++)
        ok = find_mutant(arena, matrix, ids.items[i], &mutants[i], err) &&
             check_savable(context, matrix, mutants[i], err);
    struct strings paths = { 0 };
    for (size_t i = 0; ok && i < ids.count; i++) {
        struct bytes patch = saved_patch(arena, matrix, mutants[i]);
        LIST_PUSH(arena, &paths, saved_path(arena, mutants[i]));
        ok = project_has(&context->project, paths.items[i]) ||
             file_replace(project_path(arena, &context->project, paths.items[i]), patch.data,
                          patch.size, err);
    }
    if (ok && context_format(context, "json")) {
        struct json_writer out = { .file = stdout, .line_depth = 1 };
        json_open(&out, NULL, '{');
        json_put_integer(&out, "format", JSON_FORMAT);
        json_put_strings(&out, "saved", paths);
        json_close(&out, '}');
    } else if (ok) {
        printf("saved %s\n", strings_join(arena, paths, "\nsaved "));
    }
    return ok;
}

static bool run(struct context *context, struct error *err)
{
    struct arena *arena = context->arena;
    bool survived = settings_flag(&context->settings, "survived");
    struct matrix *matrix;
    if (settings_given(&context->settings, "save"))
        return save(context, settings_list(&context->settings, "save"), err);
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
        struct strings history = history_lines(arena, matrix, NULL);
        for (size_t i = 0; i < history.count; i++)
            progress_note(context->progress, "%s", history.items[i]);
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
                "killrate mutants --history 50\n"
                "killrate mutants --survived\n"
                "killrate mutants --save Cart.total.boundary.3f2a91c",
    .formats = "table|json",
    .options = options,
    .declare = declare,
    .run = run,
};
