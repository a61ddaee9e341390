#include "corpus/corpus.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/rng.h"
#include "corpus/source.h"
#include "model/edits.h"
#include "store/store.h"

enum { LISTED_INVALID = 10 };

static const struct option options[] = {
    { .name = "generate", .help = "keep the default mutants beside a named source" },
    { .name = "sample",
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .help = "take N of the generated mutants, at random" },
    { .name = "only",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "ID",
      .help = "take only this mutant" },
    { .name = "seed",
      .kind = OPTION_INTEGER,
      .value = "N",
      .fallback = "0",
      .help = "seed of every random choice" },
    { 0 },
};

void corpus_declare(struct arena *arena, struct settings *settings)
{
    for (const struct source *const *source = sources; *source; source++)
        settings_declare(arena, settings, (*source)->options);
    settings_declare(arena, settings, options);
}

bool corpus_is_named(const struct settings *settings)
{
    struct arena *arena = arena_new();
    struct settings ours = { 0 };
    corpus_declare(arena, &ours);
    bool named = false;
    for (size_t i = 0; i < ours.all.count; i++) {
        const char *name = ours.all.items[i].option->name;
        const struct setting *setting = settings_find(settings, name);
        named |= setting && setting->on_command_line && !text_equal(name, "seed");
    }
    arena_free(arena);
    return named;
}

/* Stores, and the files that our own output goes to, are no part of the project. */
static bool is_output(const char *path, const char *store)
{
    struct stat file, stream;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &stream) == 0 && S_ISREG(stream.st_mode) && stat(path, &file) == 0 &&
            file.st_dev == stream.st_dev && file.st_ino == stream.st_ino)
            return true;
    return store_is_at(path) || (store && text_starts_with(path, store) &&
                                 text_in_list(STORE_ENDINGS, '|', path + strlen(store)));
}

static bool list_files(struct corpus *corpus, struct error *err)
{
    struct arena *scratch = arena_new();
    struct strings paths;
    const char *store = settings_text(corpus->settings, "store");
    bool ok = project_list_files(scratch, corpus->project->root, &paths, err);
    for (size_t i = 0; ok && i < paths.count; i++) {
        const char *path = project_path(scratch, corpus->project, paths.items[i]);
        if (is_output(path, store))
            continue;
        uint32_t file = matrix_add_file(corpus->matrix, paths.items[i]);
        corpus->matrix->files.items[file].hash = file_hash(path);
    }
    arena_free(scratch);
    return ok;
}

bool corpus_gather(struct corpus *corpus, struct error *err)
{
    bool named = false;
    for (const struct source *const *source = sources; *source; source++)
        named |= (*source)->named_by && settings_given(corpus->settings, (*source)->named_by);
    corpus->defaults = !named || settings_flag(corpus->settings, "generate");
    corpus->syntax = syntax_open();
    bool ok = list_files(corpus, err);
    for (const struct source *const *source = sources; ok && *source; source++)
        ok = (*source)->load(corpus, err);
    syntax_close(corpus->syntax);
    corpus->syntax = NULL;
    corpus->matrix->run.generated = (uint32_t)corpus->matrix->mutants.count;
    return ok;
}

/* Keeps those mutants, and notes where the others were. */
static void leave_out_others(struct matrix *matrix, struct ids kept)
{
    ids_sort(&kept);
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        struct edits edits = matrix->mutants.items[m].edits;
        for (size_t i = 0; i < edits.count && !ids_contain(kept, m); i++)
            LIST_PUSH(matrix->arena, &matrix->left_out, edits.items[i]);
    }
    matrix_keep_mutants(matrix, kept);
}

static bool keep_named(struct matrix *matrix, struct strings ids, struct error *err)
{
    struct ids kept = { 0 };
    for (size_t i = 0; i < ids.count; i++) {
        uint32_t place = map_get(&matrix->mutant_ids, ids.items[i]);
        if (place == NOT_FOUND) {
            struct arena *arena = matrix->arena;
            struct strings near =
                text_closest(arena, ids.items[i], matrix_mutant_ids(arena, matrix), 3);
            error_set(err, ERROR_INPUT, "no mutant is called '%s'", ids.items[i]);
            return near.count ? FAIL_HINT(err, "did you mean %s?", strings_join(arena, near, ", "))
                              : FAIL_HINT(err, "'killrate mutants' lists them");
        }
        LIST_PUSH(matrix->arena, &kept, place);
    }
    leave_out_others(matrix, kept);
    return true;
}

struct lot {
    uint64_t draw;
    uint32_t mutant;
    bool later;
};

static int compare_lots(const void *a, const void *b)
{
    const struct lot *first = a, *second = b;
    return first->later != second->later ? COMPARE(first->later, second->later)
                                         : COMPARE(first->draw, second->draw);
}

/* Draws by id, so that an edit to the code leaves most of the sample as it was. */
static void keep_sample(struct matrix *matrix, const struct changes *changes, size_t size,
                        uint64_t seed)
{
    LIST_OF(struct lot) lots = { 0 };
    struct ids kept = { 0 };
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        bool later = changes && !changes_touch_mutant(changes, matrix, mutant);
        if (mutant->origin == ORIGIN_GENERATED)
            LIST_PUSH(matrix->arena, &lots, (struct lot){ hash_text(mutant->id, seed), m, later });
        else
            LIST_PUSH(matrix->arena, &kept, m);
    }
    sort_items(lots.items, lots.count, sizeof(struct lot), compare_lots);
    for (size_t i = 0; i < lots.count && i < size; i++)
        LIST_PUSH(matrix->arena, &kept, lots.items[i].mutant);
    leave_out_others(matrix, kept);
}

/* Fails if the project's code is in a language that a runner's build tool takes, but we do not. */
static bool check_language(const struct corpus *corpus, struct error *err)
{
    struct strings files;
    project_list_files(corpus->matrix->arena, corpus->project->root, &files, &(struct error){ 0 });
    for (size_t i = 0; i < files.count; i++) {
        if (!text_ends_with(files.items[i], ".kt"))
            continue;
        error_set(err, ERROR_INPUT,
                  "found no mutants: Kotlin sources such as '%s' are not supported",
                  files.items[i]);
        return FAIL_HINT(err, "give mutants with --mutations, and the command runner with "
                              "--test-command and --results");
    }
    return true;
}

bool corpus_choose(struct corpus *corpus, struct error *err)
{
    const struct settings *settings = corpus->settings;
    if (!corpus->matrix->mutants.count) {
        if (!check_language(corpus, err))
            return false;
        error_set(err, ERROR_INPUT, "found no mutants in '%s'", corpus->project->root);
        return FAIL_HINT(err, corpus->project->bench
                                  ? "put a changed copy of " BENCH_TREES "/clean beside it, or "
                                    "give --generate"
                                  : "name the code with --source PATH, check --exclude and "
                                    "--operators, or give mutants with --mutations");
    }
    if (settings_given(settings, "only") &&
        !keep_named(corpus->matrix, settings_list(settings, "only"), err))
        return false;
    if (settings_given(settings, "sample"))
        keep_sample(corpus->matrix, corpus->changes, (size_t)settings_integer(settings, "sample"),
                    (uint64_t)settings_integer(settings, "seed"));
    return true;
}

bool corpus_check(const struct matrix *matrix, struct error *err)
{
    struct buffer list = { 0 };
    size_t count = 0;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->rejection == REJECTION_INVALID && ++count <= LISTED_INVALID)
            buffer_printf(&list, "\n  '%s': %s", mutant->id, mutant->reason);
    }
    if (count) {
        error_set(err, ERROR_UNTRUSTED, "%zu mutant%s invalid:%s", count,
                  count == 1 ? " is" : "s are", buffer_text(&list));
        error_hint(err, "fix or remove %s; 'killrate mutants' checks the corpus",
                   count == 1 ? "it" : "them");
    }
    buffer_free(&list);
    return !count;
}

const char *corpus_file(struct corpus *corpus, const char *path, bool to_create, uint32_t *file)
{
    struct matrix *matrix = corpus->matrix;
    struct arena *arena = matrix->arena;
    const char *full = path_normalize(arena, project_path(arena, corpus->project, path));
    const char *existing = full;
    while (!file_exists(existing))
        existing = path_folder(arena, existing);
    const char *real = path_real(arena, existing);
    real = path_join(arena, real ? real : existing, path_below(existing, full));
    const char *inside = path_below(corpus->project->root, real);
    if (!inside)
        return arena_printf(arena, "'%s' is outside the project", path);
    if (to_create != (existing != full))
        return arena_printf(arena, to_create ? "'%s' exists already" : "'%s' does not exist", path);
    for (const char *folder = path_folder(arena, inside); *folder;
         folder = path_folder(arena, folder))
        if (project_folder_role(project_path(arena, corpus->project, folder)) != FOLDER_OWN)
            return arena_printf(arena, "'%s' is in a dependency or cache folder", path);

    *file = to_create ? matrix_add_file(matrix, inside) : map_get(&matrix->file_paths, inside);
    if (*file == NOT_FOUND)
        return arena_printf(arena, "'%s' is not a regular file", path);
    struct source_file *source = &matrix->files.items[*file];
    struct error err;
    if (!to_create && !source->content.data && !file_read(arena, real, &source->content, &err)) {
        source->content = (struct bytes){ 0 };
        return arena_strdup(arena, err.message);
    }
    return NULL;
}

static bool locate(struct corpus *corpus, struct mutant *mutant, struct edit *edit,
                   struct error *err)
{
    const struct source_file *file = &corpus->matrix->files.items[edit->file];
    const struct language *language = language_of(file->path, corpus->languages);
    const struct outline *outline;
    edit->line = edits_line_at(file->content, edit->start);
    if (!language || edit->kind != EDIT_REPLACE)
        return true;
    if (!syntax_parse_with_macros(corpus->syntax, language, file->content, &outline, err))
        return false;
    struct edit core = edit_trimmed(file->content, *edit);
    outline_locate(outline, &core);
    edit->site_first = core.site_first;
    edit->site_last = core.site_last;
    edit->unit_start = core.unit_start;
    edit->unit_end = core.unit_end;
    const struct function *function = outline_function(outline, core.start, core.end);
    if (function && !mutant->function)
        mutant->function = arena_strdup(corpus->matrix->arena, function->name);
    return true;
}

bool corpus_add(struct corpus *corpus, struct mutant mutant, struct error *err)
{
    struct matrix *matrix = corpus->matrix;
    if (map_get(&matrix->mutant_ids, mutant.id) != NOT_FOUND) {
        error_set(err, ERROR_INPUT, "two mutants are called '%s'", mutant.id);
        return FAIL_HINT(err, "rename one of them");
    }
    edits_sort(&mutant.edits);
    for (size_t i = 0; i < mutant.edits.count; i++)
        if (!locate(corpus, &mutant, &mutant.edits.items[i], err))
            return false;
    if (!mutant.rejection && !edits_change_anything(matrix, mutant.edits))
        mutant_reject(&mutant, "it is byte for byte the clean code");
    matrix_add_mutant(matrix, mutant);
    return true;
}

bool corpus_folder_files(struct corpus *corpus, const char *patterns, struct strings *paths,
                         struct error *err)
{
    struct arena *arena = corpus->matrix->arena;
    const char *folder = project_path(arena, corpus->project, CORPUS_FOLDER);
    struct strings names = { 0 };
    if (corpus->defaults && file_is_folder(folder) && !folder_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] != '.' && path_matches(patterns, names.items[i]))
            LIST_PUSH(arena, paths, path_join(arena, folder, names.items[i]));
    return true;
}
