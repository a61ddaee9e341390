/* Mutants that the languages' operators make from the project's source code. */
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "corpus/code.h"
#include "corpus/source.h"
#include "model/edits.h"

static const struct option options[] = {
    { .name = "source",
      .kind = OPTION_PATH,
      .repeats = true,
      .value = "PATH",
      .help = "mutate this file or folder (default: the code found unaided)" },
    { .name = "exclude",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "GLOB",
      .help = "do not mutate these files" },
    { .name = "operators",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "A,B",
      .help = "generate only these operators or defect classes" },
    { 0 },
};

/* "Off by one" and "off_by_one" name the class "off-by-one". */
static const char *canonical(struct arena *arena, const char *name)
{
    char *text = text_trim(arena_strdup(arena, name));
    for (char *at = text; *at; at++)
        *at = *at == ' ' || *at == '_' ? '-' : (char)tolower((unsigned char)*at);
    return text;
}

static bool wanted_operators(struct corpus *corpus, struct strings *wanted, struct error *err)
{
    struct arena *arena = corpus->matrix->arena;
    struct strings given = settings_list(corpus->settings, "operators"), known = { 0 };
    if (!given.count)
        return true;
    for (const struct language *const *language = languages; *language; language++)
        if ((!corpus->languages || text_in_list(corpus->languages, '|', (*language)->name)) &&
            !syntax_operators(arena, corpus->syntax, *language, &known, err))
            return false;
    strings_sort(&known);
    given = text_split(arena, strings_join(arena, given, ","), ',');
    for (size_t i = 0; i < given.count; i++) {
        const char *name = canonical(arena, given.items[i]);
        if (*name && !strings_contain(known, name)) {
            struct strings near = text_closest(arena, name, known, 3);
            error_set(err, ERROR_INPUT, "no operator or class is called '%s'", given.items[i]);
            return FAIL_HINT(err, "try %s", strings_join(arena, near.count ? near : known, ", "));
        }
        LIST_PUSH(arena, wanted, name);
    }
    return true;
}

/* Hashes no position, so that the id outlasts edits elsewhere: the file, the function, the line's
 * text around the change, and the change. Twins are numbered in the order they stand. */
static const char *stable_id(struct matrix *matrix, const struct mutant *mutant)
{
    const struct edit *edit = &mutant->edits.items[0];
    const struct source_file *file = &matrix->files.items[edit->file];
    const char *source = file->content.data;
    size_t start = edit->start, end = edit->start + strcspn(source + edit->start, "\r\n");
    while (start && source[start - 1] != '\n')
        start--;
    start += strspn(source + start, " \t");
    start = start > edit->start ? edit->start : start;
    uint64_t hash = hash_text(file->path, 0);
    hash = hash_text(mutant->function ? mutant->function : "", hash);
    hash = hash_bytes(source + start, end - start, hash + edit->start - start);
    hash = hash_bytes(edit->text.data, strcspn(edit->text.data, "\r\n"), hash);

    const char *stem = path_name(file->path);
    char *place = mutant->function ? arena_strdup(matrix->arena, mutant->function)
                                   : arena_copy(matrix->arena, stem, strcspn(stem, "."));
    for (char *at = place; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '.')
            *at = '_';
    for (;; hash = hash_bytes(&hash, sizeof hash, 0)) {
        const char *id = arena_printf(matrix->arena, "%s.%s.%07x", place, mutant->operator,
                                      (unsigned)(hash >> 36));
        if (map_get(&matrix->mutant_ids, id) == NOT_FOUND)
            return id;
    }
}

static void add_change(struct matrix *matrix, const struct outline *outline, struct edit edit,
                       const struct change *change, bool wanted)
{
    struct arena *arena = matrix->arena;
    edit.start = change->start;
    edit.end = change->end;
    edit.text = (struct bytes){ arena_strdup(arena, change->text), strlen(change->text) };
    edit.constant = arena_strdup(arena, change->constant);
    edit.body_line = change->body_line;
    outline_locate(outline, &edit);
    if (!wanted) {
        LIST_PUSH(arena, &matrix->left_out, edit);
        return;
    }
    const struct function *function = outline_function(outline, edit.start, edit.end);
    struct mutant mutant = { .class = arena_strdup(arena, change->class),
                             .operator = arena_strdup(arena, change->operator),
                             .function = function ? arena_strdup(arena, function->name) : NULL,
                             .origin = ORIGIN_GENERATED,
                             .blunt = change->blunt,
                             .edits = { arena_copy(arena, &edit, sizeof edit), 1, 1 } };
    mutant.id = stable_id(matrix, &mutant);
    matrix_add_mutant(matrix, mutant);
}

static bool mutate_file(struct corpus *corpus, uint32_t f, struct strings wanted, struct error *err)
{
    struct source_file *file = &corpus->matrix->files.items[f];
    const struct outline *outline;
    if (!syntax_parse_with_macros(corpus->syntax, language_of(file->path, corpus->languages),
                                  file->content, &outline, err))
        return false;
    file->mutable = true;
    struct edit edit = { .file = f, .line = 1 };
    for (size_t i = 0, counted = 0; i < outline->changes.count; i++) {
        const struct change *change = &outline->changes.items[i];
        for (; counted < change->start; counted++)
            edit.line += file->content.data[counted] == '\n';
        add_change(corpus->matrix, outline, edit, change,
                   !wanted.count || strings_contain(wanted, change->class) ||
                       strings_contain(wanted, change->operator));
    }
    return true;
}

static bool load(struct corpus *corpus, struct error *err)
{
    if (!corpus->defaults ||
        (corpus->project->bench && !settings_flag(corpus->settings, "generate")))
        return true;
    struct strings wanted = { 0 };
    struct ids files = { 0 };
    bool ok = wanted_operators(corpus, &wanted, err) && code_find(corpus, &files, err);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = mutate_file(corpus, files.items[i], wanted, err);
    struct ids left_out = code_left_out(corpus, files);
    for (size_t i = 0; i < left_out.count; i++)
        LIST_PUSH(corpus->matrix->arena, &corpus->matrix->left_out,
                  (struct edit){ .file = left_out.items[i] });
    return ok;
}

const struct source source_generated = { .options = options, .load = load };
