#include "draft/subject.h"

#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "corpus/code.h"
#include "corpus/patch.h"
#include "draft/since.h"
#include "model/edits.h"

#define CLEAN_TREE BENCH_TREES "/clean"

enum { FUZZ_LINES = 2 };

struct loader {
    struct arena *arena;
    struct corpus *corpus;
    struct subject *subject;
    struct syntax *syntax;
};

static bool is_source(const struct loader *loader, const char *path)
{
    const struct language *python = language_of("module.py", NULL);
    const char *in_tree = path_below(CLEAN_TREE, path);
    if (loader->subject->bench && !in_tree && path_below("bench", path))
        return false;
    return path_matches(python->files, path) && !path_matches(python->tests, path) &&
           !text_starts_with(path, "../");
}

static const char *decoded(struct arena *arena, const char *text, size_t size)
{
    return text_decode(arena, (struct bytes){ arena_copy(arena, text, size), size });
}

static void add_new_file(struct loader *loader, const char *path)
{
    struct arena *arena = loader->arena;
    struct patched_file patched = { .whole = true };
    if (!is_source(loader, path) || corpus_file(loader->corpus, path, false, &patched.file))
        return;
    struct bytes content = loader->corpus->matrix->files.items[patched.file].content;
    struct strings lines = text_split(arena, text_decode(arena, content), '\n');
    lines.count -= !*lines.items[lines.count - 1];
    if (!lines.count)
        return;
    patched.diff = arena_printf(arena, "--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%zu @@\n+%s\n", path,
                                lines.count, strings_join(arena, lines, "\n+"));
    LIST_PUSH(arena, &patched.lines, (struct byte_range){ 0, (uint32_t)content.size });
    LIST_PUSH(arena, &loader->subject->files, patched);
}

static const char *diff_text(struct arena *arena, const struct diff_file *file)
{
    struct buffer text = { 0 };
    buffer_printf(&text, "--- %s%s\n+++ b/%s\n", file->old_path ? "a/" : "",
                  file->old_path ? file->old_path : "/dev/null", file->new_path);
    for (size_t h = 0; h < file->hunks.count; h++) {
        const struct diff_hunk *hunk = &file->hunks.items[h];
        buffer_printf(&text, "@@ -%u,%u +%u,%u @@\n", hunk->old_start, hunk->old_count,
                      hunk->new_start, hunk->new_count);
        for (size_t i = 0; i < hunk->lines.count; i++) {
            buffer_add_char(&text, hunk->lines.items[i].sign);
            buffer_add(&text, hunk->lines.items[i].text.data, hunk->lines.items[i].text.size);
            buffer_add_char(&text, '\n');
        }
    }
    const char *result = decoded(arena, text.bytes, text.size);
    buffer_free(&text);
    return result;
}

static struct byte_range whole_lines(struct bytes content, struct edit edit)
{
    struct byte_range range = { edit.start, edit.end > edit.start ? edit.end - 1 : edit.end };
    /* Where the patch only removed lines, those on both sides count. */
    range.start -= edit.start == edit.end && edit.start && content.data[edit.start - 1] == '\n';
    while (range.start && content.data[range.start - 1] != '\n')
        range.start--;
    while (range.end < content.size && content.data[range.end] != '\n')
        range.end++;
    return range;
}

/* Undoing the change shows where it stands today, and that it was applied. */
static bool add_changed_file(struct loader *loader, struct diff_file file, struct error *err)
{
    struct arena *arena = loader->arena;
    if (!file.new_path || !file.hunks.count || !is_source(loader, file.new_path))
        return true;
    struct patched_file patched = { .diff = diff_text(arena, &file), .whole = !file.old_path };
    const char *path = file.new_path, *in_tree = path_join(arena, CLEAN_TREE, path);
    if (loader->subject->bench && !project_has(loader->subject->project, path) &&
        project_has(loader->subject->project, in_tree))
        file.new_path = in_tree;
    file.old_path = file.old_path ? file.new_path : NULL;
    struct diff undoing = { .files = { &file, 1, 1 } };
    struct mutant undone = { .origin = ORIGIN_HISTORY };
    diff_reverse(&undoing);
    patch_land(loader->corpus, &undoing, FUZZ_LINES, &undone);
    if (undone.rejection) {
        error_set(err, ERROR_INPUT, "the project does not hold the diff's change to '%s': %s", path,
                  undone.reason);
        return FAIL_HINT(err, "apply the diff first: tests are drafted for the code as it stands");
    }
    for (size_t i = 0; i < undone.edits.count; i++) {
        patched.file = undone.edits.items[i].file;
        LIST_PUSH(arena, &patched.lines,
                  whole_lines(loader->corpus->matrix->files.items[patched.file].content,
                              undone.edits.items[i]));
    }
    if (patched.lines.count)
        LIST_PUSH(arena, &loader->subject->files, patched);
    return true;
}

static bool read_patch(struct loader *loader, const char *since, const char *diff_path,
                       struct ids code, struct error *err)
{
    struct arena *arena = loader->arena;
    struct bytes text = { "", 0 };
    struct strings added = { 0 };
    struct diff diff;
    if ((since && !since_read(arena, loader->subject->project, since, &text, &added, err)) ||
        (diff_path && !file_read(arena, diff_path, &text, err)))
        return false;
    if (!memchr(text.data, '\n', text.size)) { /* its lines end in CR alone */
        text.data = text_decode(arena, text);
        text.size = strlen(text.data);
    }
    if (!diff_parse(arena, diff_path ? diff_path : "git diff", text, &diff, err))
        return false;
    for (size_t i = 0; i < diff.files.count; i++)
        if (!add_changed_file(loader, diff.files.items[i], err))
            return false;
    for (size_t i = 0; !since && !diff_path && i < code.count; i++)
        LIST_PUSH(arena, &added, loader->corpus->matrix->files.items[code.items[i]].path);
    for (size_t i = 0; i < added.count; i++)
        add_new_file(loader, added.items[i]);
    if (loader->subject->files.count)
        return true;
    if (since)
        error_set(err, ERROR_INPUT, "no Python source changed since '%s'", since);
    else
        error_set(err, ERROR_INPUT, "'%s' holds no %sPython source",
                  diff_path ? diff_path : loader->subject->project->root,
                  diff_path ? "change to " : "");
    return FAIL_HINT(err, "name a change to code other than tests, with --since REF or a unified "
                          "diff in --diff FILE");
}

static bool overlap(struct byte_range a, struct byte_range b)
{
    return a.start <= b.end && b.start <= a.end;
}

static bool touches(const struct byte_range *ranges, size_t count, struct byte_range range)
{
    for (size_t i = 0; i < count; i++)
        if (overlap(ranges[i], range))
            return true;
    return false;
}

static bool study_file(struct loader *loader, struct patched_file *patched, struct error *err)
{
    struct arena *arena = loader->arena;
    struct map *names = &loader->subject->vocabulary.patch;
    const struct source_file *file = &loader->corpus->matrix->files.items[patched->file];
    const struct outline *outline;
    vocabulary_add_words(arena, names, patched->diff);
    if (!syntax_parse(loader->syntax, language_of(file->path, NULL), file->content, &outline, err))
        return false;
    for (size_t i = 0; i < outline->functions.count; i++) {
        const struct function *function = &outline->functions.items[i];
        struct byte_range range = { function->start, function->end };
        if (!function->outermost || !touches(patched->lines.items, patched->lines.count, range))
            continue;
        LIST_PUSH(arena, &patched->functions, range);
        vocabulary_add_words(arena, names, function->name);
        range = whole_lines(file->content, (struct edit){ .start = range.start, .end = range.end });
        if (!patched->whole)
            LIST_PUSH(arena, &patched->function_code,
                      arena_printf(arena, "# %s\n%s", function->name,
                                   decoded(arena, file->content.data + range.start,
                                           range.end - range.start)));
    }
    struct python_module module;
    if (!python_module_read(arena, loader->syntax, text_decode(arena, file->content), &module, err))
        return false;
    for (size_t s = 0; s < module.count; s++) {
        const struct python_statement *statement = &module.items[s];
        if (statement->kind == PYTHON_IMPORT && !patched->whole)
            LIST_PUSH(arena, &patched->imports, statement->text);
        for (size_t i = 0; i < statement->imports.count; i++) {
            const struct python_import *import = &statement->imports.items[i];
            vocabulary_add_words(arena, names, import->path);
            vocabulary_add_words(arena, names, import->alias ? import->alias : "");
        }
    }
    return true;
}

static bool study_code(struct loader *loader, struct ids code, struct error *err)
{
    struct subject *subject = loader->subject;
    for (size_t i = 0; i < code.count; i++) {
        const struct source_file *file = &subject->matrix->files.items[code.items[i]];
        const struct outline *outline;
        if (!syntax_parse(loader->syntax, language_of(file->path, NULL), file->content, &outline,
                          err))
            return false;
        for (size_t f = 0; f < outline->functions.count; f++) {
            struct strings names = text_split(loader->arena, outline->functions.items[f].name, '.');
            for (size_t k = 0; k < names.count; k++) {
                map_put(loader->arena, &subject->vocabulary.project, names.items[k], 1);
                if (map_get(&subject->vocabulary.patch, names.items[k]) != NOT_FOUND)
                    LIST_PUSH(loader->arena, &subject->offered, names.items[k]);
            }
        }
    }
    strings_sort(&subject->offered);
    return true;
}

static bool study_bench(struct loader *loader, struct error *err)
{
    struct arena *arena = loader->arena;
    struct subject *subject = loader->subject;
    struct candidates bench = { .bench = true };
    struct ids shown = { 0 };
    char *text;
    if (!file_read_text(arena, project_path(arena, subject->project, BENCH_PROPERTIES), &text,
                        err) ||
        !python_module_read(arena, loader->syntax, text, &bench.module, err))
        return false;
    size_t properties = 0;
    for (uint32_t s = 0; s < bench.module.count; s++) {
        const struct python_statement *statement = &bench.module.items[s];
        bool property = statement->name && candidates_name_fits(&bench, statement->name);
        for (size_t i = 0; i < statement->binds.count; i++)
            map_put(arena, &subject->vocabulary.bench, statement->binds.items[i], 1);
        if (statement->binds.count && (!property || !properties++))
            LIST_PUSH(arena, &shown, s);
    }
    subject->sample = candidates_source(arena, &bench, shown);
    return true;
}

static bool lies_in_patch(const struct subject *subject, const struct mutant *mutant,
                          bool or_its_functions)
{
    for (size_t e = 0; e < mutant->edits.count; e++) {
        const struct edit *edit = &mutant->edits.items[e];
        struct byte_range range = { edit->start, edit->end };
        for (size_t f = 0; f < subject->files.count; f++) {
            const struct patched_file *file = &subject->files.items[f];
            if (file->file == edit->file &&
                (touches(file->lines.items, file->lines.count, range) ||
                 (or_its_functions &&
                  touches(file->functions.items, file->functions.count, range))))
                return true;
        }
    }
    return false;
}

static bool choose_mutants(struct loader *loader, struct error *err)
{
    struct subject *subject = loader->subject;
    struct matrix *matrix = subject->matrix;
    struct ids kept = { 0 };
    if (!corpus_check(matrix, err))
        return false;
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (!mutant->rejection &&
            (mutant->origin != ORIGIN_GENERATED || lies_in_patch(subject, mutant, true)))
            LIST_PUSH(loader->arena, &kept, m);
    }
    if (!kept.count) {
        error_set(err, ERROR_INPUT, "the patch holds no mutant, so no test could prove itself");
        return FAIL_HINT(err, "name a wider change, or check --source, --exclude and --operators");
    }
    matrix_keep_mutants(matrix, kept);
    if (!corpus_choose(loader->corpus, err))
        return false;
    for (uint32_t m = 0; m < matrix->mutants.count; m++)
        if (subject->bench || lies_in_patch(subject, &matrix->mutants.items[m], false))
            LIST_PUSH(loader->arena, &subject->in_patch, m);
    return true;
}

bool subject_load(struct corpus *corpus, bool bench, const char *since, const char *diff,
                  struct subject *subject, struct error *err)
{
    *subject =
        (struct subject){ .project = corpus->project, .bench = bench, .matrix = corpus->matrix };
    struct loader loader = { corpus->matrix->arena, corpus, subject, syntax_open() };
    struct ids code = { 0 };
    bool ok = corpus_gather(corpus, err) && code_find(corpus, &code, err) &&
              read_patch(&loader, since, diff, code, err);
    for (size_t i = 0; ok && i < subject->files.count; i++)
        ok = study_file(&loader, &subject->files.items[i], err);
    ok = ok && study_code(&loader, code, err) && (!bench || study_bench(&loader, err)) &&
         choose_mutants(&loader, err);
    syntax_close(loader.syntax);
    return ok;
}
