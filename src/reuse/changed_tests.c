#include "reuse/changed_tests.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "reuse/changed_definitions.h"
#include "syntax/test_definitions.h"

/* A changed file that holds tests. */
struct test_file {
    const struct file_change *change;
    const struct outline *outline; /* NULL in an unknown language */
    struct strings lines;
    struct ids starts; /* the first lines of its tests */
    bool mutable;
    bool is_one_test; /* as is a C program without a framework */
};

static const char *line_text(const struct test_file *file, uint32_t line)
{
    return line && line <= file->lines.count ? file->lines.items[line - 1] : "";
}

/* From the test's first line to the end of the function that starts there, or to the next test. A
 * Rust doctest is what its fences hold, since a diff may give those to a neighbour. */
static struct line_range span_of(const struct test_file *file, uint32_t first)
{
    struct line_range span = { first, (uint32_t)file->lines.count };
    if (text_matches(line_text(file, first), "^[ \t/!*]*```"))
        for (uint32_t line = first + 1; line <= span.last; line++)
            if (strstr(line_text(file, line), "```"))
                return (struct line_range){ first + 1, line - 1 };
    for (size_t i = file->starts.count; i-- && file->starts.items[i] > first;)
        span.last = file->starts.items[i] - 1;
    for (size_t i = 0; file->outline && i < file->outline->functions.count; i++) {
        const struct function *function = &file->outline->functions.items[i];
        if (function->first_line >= first && function->first_line <= span.last) {
            span.last = function->last_line;
            break;
        }
    }
    return span;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\r")];
}

/* The lines of a hunk without the blank ones around it; for a removal, the line before the gap. */
static struct line_range span_of_hunk(const struct test_file *file, struct change_hunk hunk)
{
    if (!hunk.count)
        return (struct line_range){ hunk.first, hunk.first };
    struct line_range span = { hunk.first, hunk.first + hunk.count - 1 };
    while (span.first < span.last && is_blank(line_text(file, span.first)))
        span.first++;
    while (span.first < span.last && is_blank(line_text(file, span.last)))
        span.last--;
    return span;
}

static bool overlap(struct line_range a, struct line_range b)
{
    return a.first <= b.last && b.first <= a.last;
}

/* Whether a hunk may change any test of the file, as one in a fixture or in a table of cases does.
 * A new test, helper or import changes no other test. */
static bool is_common(const struct test_file *file, struct change_hunk hunk)
{
    struct line_range span = span_of_hunk(file, hunk);
    for (size_t i = 0; i < file->starts.count; i++)
        if (overlap(span, span_of(file, file->starts.items[i])))
            return false;
    const char *text = line_text(file, span.first);
    return !is_blank(text) && (hunk.old_count || isspace((unsigned char)*text));
}

/* With `own_only`, a test is changed only by a hunk in its own function. */
static void judge_file(const struct matrix *matrix, struct ids tests, const struct test_file *file,
                       bool own_only, struct bitset changed_tests)
{
    const struct file_change *change = file->change;
    bool all = change->whole;
    for (size_t i = 0; !own_only && !file->mutable && i < change->hunks.count; i++)
        all |= is_common(file, change->hunks.items[i]);
    for (size_t i = 0; i < tests.count; i++) {
        const struct test *test = &matrix->tests.items[tests.items[i]];
        struct line_range span =
            test->line ? span_of(file, test->line) : (struct line_range){ 0, UINT32_MAX };
        bool changed = all;
        for (size_t h = 0; h < change->hunks.count; h++)
            changed |= overlap(span, span_of_hunk(file, change->hunks.items[h]));
        if (changed && (test->line || file->is_one_test || !own_only))
            bitset_add(changed_tests, tests.items[i]);
    }
}

static bool read_file(struct arena *arena, const struct reuse_scope *scope, struct syntax *syntax,
                      const struct language *language, struct test_file *file, struct error *err)
{
    const char *path = file->change->path;
    uint32_t place = map_get(&scope->matrix->file_paths, path);
    file->mutable = place != NOT_FOUND && scope->matrix->files.items[place].mutable;
    struct bytes content;
    if (!file_read(arena, project_path(arena, scope->project, path), &content, err))
        return false;
    file->lines = text_split(arena, content.data, '\n');
    return !language || syntax_parse(syntax, language, content, &file->outline, err);
}

static bool find_changed(const struct changes *changes, const struct reuse_scope *scope,
                         bool own_only, struct bitset changed, struct error *err)
{
    const struct matrix *matrix = scope->matrix;
    const char *preferred = scope->languages;
    struct arena *arena = arena_new();
    struct ids *tests = ARENA_ARRAY(arena, struct ids, changes->files.count);
    /* A test whose file is not known may be in any changed file of tests. */
    bool tests_changed = false;
    for (size_t c = 0; c < changes->files.count; c++) {
        const struct language *language = language_of(changes->files.items[c].path, preferred);
        tests_changed |= language && path_matches(language->tests, changes->files.items[c].path);
    }
    struct code_files *code = code_files_open(matrix, scope->project->root, preferred);
    struct changed_definitions *definitions = changed_definitions_find(code, changes);
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        const struct file_change *change = changes_find(changes, test->file);
        if ((!test->file && tests_changed && !own_only) ||
            (!test->line && changed_definitions_edit(definitions, test)))
            bitset_add(changed, t);
        if (change && change->kind != CHANGE_DELETED)
            LIST_PUSH(arena, &tests[change - changes->files.items], t);
    }
    bool ok = true;
    for (size_t c = 0; ok && c < changes->files.count; c++) {
        struct test_file file = { .change = &changes->files.items[c] };
        if (!tests[c].count)
            continue;
        for (size_t i = 0; i < tests[c].count; i++)
            if (matrix->tests.items[tests[c].items[i]].line)
                LIST_PUSH(arena, &file.starts, matrix->tests.items[tests[c].items[i]].line);
        ids_sort(&file.starts);
        ok = read_file(arena, scope, code->syntax, language_of(file.change->path, preferred), &file,
                       err);
        file.is_one_test = tests[c].count == 1 && !file.mutable && file.outline &&
                           !test_definitions_find(arena, file.outline).count;
        if (ok)
            judge_file(matrix, tests[c], &file, own_only, changed);
    }
    code_files_close(code);
    arena_free(arena);
    return ok;
}

bool changed_tests_mark(const struct changes *changes, const struct reuse_scope *scope,
                        struct error *err)
{
    struct matrix *matrix = scope->matrix;
    struct bitset changed = bitset_new(matrix->arena, matrix->tests.count);
    bool ok = find_changed(changes, scope, false, changed, err);
    for (size_t t = 0; t < matrix->tests.count; t++)
        matrix->tests.items[t].unchanged = !bitset_has(changed, t);
    return ok;
}

bool changed_tests_edited(const struct changes *changes, const struct reuse_scope *scope,
                          struct ids *edited, struct error *err)
{
    struct bitset changed = bitset_new(scope->matrix->arena, scope->matrix->tests.count);
    bool ok = find_changed(changes, scope, true, changed, err);
    *edited = bitset_ids(scope->matrix->arena, changed);
    return ok;
}
