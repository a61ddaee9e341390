#include "run/unmutated_checks.h"

#include <string.h>

#include "base/file.h"
#include "syntax/test_definitions.h"

/* Generated code is neither traced nor mutated, so all of its functions count. That leaves
 * out mocks, and the names that test frameworks have too. */
#define MOCKS "*mock*|*Mock*|*fake*|*stub*"
#define COMMON_NAMES "main|new|Error|Equal|Len|Name|Run|Log|Is"
/* These functions are tests, and no helpers. */
#define TEST_NAMES "main|*TEST*"

/* A function or a table of test code. */
struct part {
    uint32_t name, file;
    struct line_range lines;
};

struct read_file {
    const char *folder;
    struct strings lines;                 /* none if it is not read */
    LIST_OF(struct line_range) test_code; /* all of it, unless it is the product's */
    struct test_definitions definitions;
};

struct unmutated_checks {
    struct arena *arena;
    struct code_files *code;
    struct read_file *files; /* NULL until a test needs them */
    LIST_OF(struct part) parts;
    struct unmutated_list unmutated; /* of the product */
    struct ids unmutated_names, unmutated_files;
    enum own_mutants *found; /* for each test; OWN_UNTOLD until it is read */
};

struct unmutated_checks *unmutated_checks_new(struct code_files *files)
{
    struct unmutated_checks *reader = ARENA_NEW(files->arena, struct unmutated_checks);
    *reader = (struct unmutated_checks){ .arena = files->arena, .code = files };
    return reader;
}

static bool holds(struct line_range range, uint32_t line)
{
    return range.first <= line && line <= range.last;
}

static bool is_test_code(const struct read_file *file, uint32_t line)
{
    for (size_t i = 0; i < file->test_code.count; i++)
        if (holds(file->test_code.items[i], line))
            return true;
    return false;
}

static const char *short_name(const char *name)
{
    const char *start = name + strlen(name);
    while (start > name && !strchr(".:", start[-1]))
        start--;
    return start;
}

static uint32_t short_name_number(const char *name)
{
    return name_number(short_name(name), strlen(short_name(name)));
}

static bool has_mutant(const struct outline *outline, struct unmutated found)
{
    for (size_t i = 0; found.body_end && i < outline->changes.count; i++) {
        struct change change = outline->changes.items[i];
        if (!change.blunt && found.body_start <= change.start && change.end <= found.body_end)
            return true;
    }
    return false;
}

static void add_unmutated(struct unmutated_checks *reader, uint32_t f, struct unmutated found)
{
    LIST_PUSH(reader->arena, &reader->unmutated_files, f);
    LIST_PUSH(reader->arena, &reader->unmutated, unmutated_copy(reader->arena, found));
    LIST_PUSH(reader->arena, &reader->unmutated_names, short_name_number(found.name));
}

static void read_outline(struct unmutated_checks *reader, uint32_t f, const struct outline *outline,
                         bool has_tests)
{
    struct arena *arena = reader->arena;
    struct read_file *file = &reader->files[f];
    const struct language *language = outline->language;
    const struct source_file *source = &reader->code->matrix->files.items[f];
    file->lines = text_split(arena, outline->source.data, '\n');
    for (size_t i = 0; i < outline->test_code.count; i++)
        LIST_PUSH(arena, &file->test_code, outline->test_code.items[i]);
    if (!source->mutable &&
        (has_tests || path_matches(language->tests, source->path) ||
         path_matches(language->outside, source->path) || path_matches(MOCKS, source->path) ||
         (language->holds_tests && language->holds_tests(outline->source)))) {
        LIST_PUSH(arena, &file->test_code, (struct line_range){ 0, UINT32_MAX });
        file->definitions = test_definitions_find(arena, outline);
    }
    for (size_t i = 0; i < outline->functions.count; i++) {
        struct function function = outline->functions.items[i];
        struct line_range lines = { function.first_line, function.last_line };
        const char *name = text_fits_any(TEST_NAMES, function.name) ? "" : function.name;
        if (function.outermost && is_test_code(file, lines.first))
            LIST_PUSH(arena, &reader->parts, (struct part){ short_name_number(name), f, lines });
        else if (!source->mutable && !text_in_list(COMMON_NAMES, '|', short_name(function.name)))
            add_unmutated(reader, f, (struct unmutated){ .name = function.name });
    }
    for (size_t i = 0; i < outline->unmutated.count; i++) {
        struct unmutated found = outline->unmutated.items[i];
        bool is_for_tests = is_test_code(file, found.lines.first);
        if (!is_for_tests && !has_mutant(outline, found))
            add_unmutated(reader, f, found);
        else if (is_for_tests && !found.checked_by)
            LIST_PUSH(arena, &reader->parts,
                      (struct part){ short_name_number(found.name), f, found.lines });
    }
}

static void read_files(struct unmutated_checks *reader)
{
    const struct matrix *matrix = reader->code->matrix;
    struct arena *arena = reader->arena;
    struct map test_files = { 0 };
    reader->files = ARENA_ARRAY(arena, struct read_file, matrix->files.count);
    reader->found = ARENA_ARRAY(arena, enum own_mutants, matrix->tests.count);
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (matrix->tests.items[t].file)
            map_put(arena, &test_files, matrix->tests.items[t].file, 0);
    for (uint32_t f = 0; f < matrix->files.count; f++) {
        const struct language *language = code_files_language(reader->code, f);
        const char *path = matrix->files.items[f].path;
        struct bytes source = { 0 };
        reader->files[f].folder = path_folder(arena, path);
        if (!language || !language->has_unmutated_code || path_matches(NOT_OURS, path) ||
            !file_read(arena, path_join(arena, reader->code->root, path), &source,
                       &(struct error){ 0 }))
            continue;
        const struct outline *outline = code_files_parse(reader->code, path, source);
        if (outline)
            read_outline(reader, f, outline, map_get(&test_files, path) != NOT_FOUND);
    }
}

static const char *text_of(struct arena *arena, const struct read_file *file,
                           struct line_range range)
{
    size_t last = range.last < file->lines.count ? range.last : file->lines.count;
    size_t count = range.first <= last ? last - range.first + 1 : 0;
    return strings_join(
        arena, (struct strings){ count ? file->lines.items + range.first - 1 : NULL, count, 0 },
        "\n");
}

/* The doctest that starts at the line, or the function that holds it. NULL if there is neither. */
static const char *text_at(struct arena *arena, const struct unmutated_checks *reader, uint32_t f,
                           uint32_t line)
{
    const struct read_file *file = &reader->files[f];
    bool is_doctest = line <= file->lines.count && strstr(file->lines.items[line - 1], "```");
    for (uint32_t end = line + 1; is_doctest && end <= file->lines.count; end++)
        if (strstr(file->lines.items[end - 1], "```"))
            return text_of(arena, file, (struct line_range){ line, end });
    for (size_t i = 0; i < reader->parts.count; i++)
        if (reader->parts.items[i].file == f && holds(reader->parts.items[i].lines, line))
            return text_of(arena, file, reader->parts.items[i].lines);
    return NULL;
}

/* Where its definition is not found, the test code of its file stands for it, or else of all. */
static const char *text_of_test(struct arena *arena, const struct unmutated_checks *reader,
                                const struct test *test, uint32_t own)
{
    const char *text =
        own != NOT_FOUND && test->line ? text_at(arena, reader, own, test->line) : NULL;
    size_t best = text ? SIZE_MAX : 0;
    struct ids searched = { 0 };
    for (uint32_t f = 0; f < reader->code->matrix->files.count; f++) {
        const struct read_file *file = &reader->files[f];
        if (own == NOT_FOUND ? !is_test_code(file, 0) : f != own)
            continue;
        LIST_PUSH(arena, &searched, f);
        for (size_t i = 0; i < file->definitions.count; i++) {
            const struct test_definition *found = &file->definitions.items[i];
            size_t fit = test_definition_fit(arena, found, test->id);
            if (fit <= best)
                continue;
            best = fit;
            text = text_of(arena, file, (struct line_range){ found->first_line, found->last_line });
        }
    }
    struct strings all = { 0 };
    for (size_t i = 0; !text && i < searched.count; i++) {
        const struct read_file *file = &reader->files[searched.items[i]];
        for (uint32_t line = 1; line <= file->lines.count; line++)
            if (!file->test_code.count || is_test_code(file, line))
                LIST_PUSH(arena, &all, file->lines.items[line - 1]);
    }
    return text ? text : strings_join(arena, all, "\n");
}

/* With the helpers and tables that it names in its folder, and so on from there. */
static const char *code_of_test(struct arena *arena, const struct unmutated_checks *reader,
                                const struct test *test, struct ids *words)
{
    uint32_t own = test->file ? map_get(&reader->code->matrix->file_paths, test->file) : NOT_FOUND;
    own = own != NOT_FOUND && reader->files[own].lines.count ? own : NOT_FOUND;
    struct bitset taken = bitset_new(arena, reader->parts.count);
    struct strings texts = { 0 };
    LIST_PUSH(arena, &texts, text_of_test(arena, reader, test, own));
    for (size_t next = 0; next < texts.count;) {
        for (; next < texts.count; next++)
            names_add_words(arena, words, texts.items[next], strlen(texts.items[next]));
        ids_sort(words);
        for (size_t i = 0; i < reader->parts.count; i++) {
            struct part part = reader->parts.items[i];
            const struct read_file *file = &reader->files[part.file];
            if (bitset_has(taken, i) || !ids_contain(*words, part.name) ||
                (own != NOT_FOUND && !text_equal(file->folder, reader->files[own].folder)))
                continue;
            bitset_add(taken, i);
            LIST_PUSH(arena, &texts, text_of(arena, file, part.lines));
        }
    }
    return strings_join(arena, texts, "\n");
}

static bool enters(const struct matrix *matrix, const struct test *test, uint32_t f,
                   struct line_range function)
{
    for (size_t i = 0; i < test->lines.count; i++) {
        struct line line = matrix->lines.items[test->lines.items[i]];
        if (line.file == f && holds(function, line.number))
            return true;
    }
    return false;
}

static enum own_mutants read_test(struct arena *arena, const struct unmutated_checks *reader,
                                  const struct test *test)
{
    bool runs_code = test->own == OWN_MET;
    for (size_t i = 0; !runs_code && i < test->lines.count; i++) {
        struct line line = reader->code->matrix->lines.items[test->lines.items[i]];
        runs_code = !is_test_code(&reader->files[line.file], line.number);
    }
    struct ids words = { 0 };
    const char *code = code_of_test(arena, reader, test, &words);
    for (size_t i = 0; i < reader->unmutated.count; i++) {
        const struct unmutated *found = &reader->unmutated.items[i];
        bool meets =
            found->is_result
                ? enters(reader->code->matrix, test, reader->unmutated_files.items[i], found->lines)
                : !runs_code && ids_contain(words, reader->unmutated_names.items[i]);
        if (meets && unmutated_is_checked_by(found, code))
            return OWN_UNMUTATED;
    }
    return test->lines.count && !runs_code ? OWN_ONLY_TEST_CODE : test->own;
}

void unmutated_checks_mark(struct unmutated_checks *reader, struct matrix *matrix)
{
    struct arena *scratch = arena_new();
    struct bitset killers = bitset_new(reader->arena, matrix->tests.count);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        for (size_t i = 0; i < mutant->row.cells.count; i++)
            if (outcome_kills(mutant->row.cells.items[i].outcome, mutant))
                bitset_add(killers, mutant->row.cells.items[i].test);
    }
    for (size_t t = 0; t < matrix->tests.count; t++, arena_reset(scratch)) {
        struct test *test = &matrix->tests.items[t];
        if ((test->own != OWN_NONE && test->own != OWN_MET) || !test->traced ||
            bitset_has(killers, t))
            continue;
        if (!reader->files)
            read_files(reader);
        reader->found[t] = reader->found[t] ? reader->found[t] : read_test(scratch, reader, test);
        test->own = reader->found[t];
    }
    arena_free(scratch);
}
