#include "run/test_sources.h"

#include <string.h>

#include "base/file.h"
#include "syntax/test_definitions.h"

/* Generated mocks are traced like the product. */
#define MOCKS "*mock*|*Mock*|*fake*"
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
    struct unmutated_list unmutated; /* outside that */
};

struct test_sources {
    struct arena *arena;
    struct code_files *code;
    struct read_file *files;
    LIST_OF(struct part) parts;
};

static bool is_test_code(const struct read_file *file, uint32_t line)
{
    for (size_t i = 0; i < file->test_code.count; i++)
        if (line_range_holds(file->test_code.items[i], line))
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

static void read_outline(struct test_sources *sources, uint32_t f, const struct outline *outline,
                         bool has_tests)
{
    struct arena *arena = sources->arena;
    struct read_file *file = &sources->files[f];
    const struct source_file *source = &sources->code->matrix->files.items[f];
    file->lines = text_split(arena, outline->source.data, '\n');
    for (size_t i = 0; i < outline->test_code.count; i++)
        LIST_PUSH(arena, &file->test_code, outline->test_code.items[i]);
    if (!source->mutable &&
        (has_tests || path_matches(MOCKS, source->path) ||
         language_is_test_file(outline->language, source->path, outline->source))) {
        LIST_PUSH(arena, &file->test_code, (struct line_range){ 0, UINT32_MAX });
        file->definitions = test_definitions_find(arena, outline);
    }
    for (size_t i = 0; i < outline->functions.count; i++) {
        struct function function = outline->functions.items[i];
        struct line_range lines = { function.first_line, function.last_line };
        const char *name = text_fits_any(TEST_NAMES, function.name) ? "" : function.name;
        if (function.outermost && is_test_code(file, lines.first))
            LIST_PUSH(arena, &sources->parts, (struct part){ short_name_number(name), f, lines });
    }
    for (size_t i = 0; i < outline->unmutated.count; i++) {
        struct unmutated found = outline->unmutated.items[i];
        found.name = short_name(found.name);
        bool is_for_tests = is_test_code(file, found.lines.first);
        if (!is_for_tests && !has_mutant(outline, found))
            LIST_PUSH(arena, &file->unmutated, unmutated_copy(arena, found));
        else if (is_for_tests && !found.checked_by)
            LIST_PUSH(arena, &sources->parts,
                      (struct part){ short_name_number(found.name), f, found.lines });
    }
}

struct test_sources *test_sources_read(struct code_files *files)
{
    const struct matrix *matrix = files->matrix;
    struct arena *arena = files->arena;
    struct test_sources *sources = ARENA_NEW(arena, struct test_sources);
    *sources = (struct test_sources){ .arena = arena, .code = files };
    struct map test_files = { 0 };
    sources->files = ARENA_ARRAY(arena, struct read_file, matrix->files.count);
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (matrix->tests.items[t].file)
            map_put(arena, &test_files, matrix->tests.items[t].file, 0);
    for (uint32_t f = 0; f < matrix->files.count; f++) {
        const struct language *language = code_files_language(sources->code, f);
        const char *path = matrix->files.items[f].path;
        struct bytes source = { 0 };
        sources->files[f].folder = path_folder(arena, path);
        if (!language || !language->has_unmutated_code || path_matches(NOT_OURS, path) ||
            !file_read(arena, path_join(arena, sources->code->root, path), &source,
                       &(struct error){ 0 }))
            continue;
        const struct outline *outline = code_files_parse(sources->code, path, source);
        if (outline)
            read_outline(sources, f, outline, map_get(&test_files, path) != NOT_FOUND);
    }
    return sources;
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
static const char *text_at(struct arena *arena, const struct test_sources *sources, uint32_t f,
                           uint32_t line)
{
    const struct read_file *file = &sources->files[f];
    bool is_doctest = line <= file->lines.count && strstr(file->lines.items[line - 1], "```");
    for (uint32_t end = line + 1; is_doctest && end <= file->lines.count; end++)
        if (strstr(file->lines.items[end - 1], "```"))
            return text_of(arena, file, (struct line_range){ line, end });
    for (size_t i = 0; i < sources->parts.count; i++)
        if (sources->parts.items[i].file == f &&
            line_range_holds(sources->parts.items[i].lines, line))
            return text_of(arena, file, sources->parts.items[i].lines);
    return NULL;
}

/* Where its definition is not found, the test code of its file stands for it, or else of all. */
static const char *text_of_test(struct arena *arena, const struct test_sources *sources,
                                const struct test *test, uint32_t own)
{
    const char *text =
        own != NOT_FOUND && test->line ? text_at(arena, sources, own, test->line) : NULL;
    size_t best = text ? SIZE_MAX : 0;
    struct ids searched = { 0 };
    for (uint32_t f = 0; f < sources->code->matrix->files.count; f++) {
        const struct read_file *file = &sources->files[f];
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
        const struct read_file *file = &sources->files[searched.items[i]];
        for (uint32_t line = 1; line <= file->lines.count; line++)
            if (!file->test_code.count || is_test_code(file, line))
                LIST_PUSH(arena, &all, file->lines.items[line - 1]);
    }
    return text ? text : strings_join(arena, all, "\n");
}

const char *test_sources_code(struct arena *arena, const struct test_sources *sources,
                              const struct test *test, struct ids *words)
{
    uint32_t own = test->file ? map_get(&sources->code->matrix->file_paths, test->file) : NOT_FOUND;
    own = own != NOT_FOUND && sources->files[own].lines.count ? own : NOT_FOUND;
    struct bitset taken = bitset_new(arena, sources->parts.count);
    struct strings texts = { 0 };
    LIST_PUSH(arena, &texts, text_of_test(arena, sources, test, own));
    for (size_t next = 0; next < texts.count;) {
        for (; next < texts.count; next++)
            names_add_words(arena, words, texts.items[next], strlen(texts.items[next]));
        ids_sort(words);
        for (size_t i = 0; i < sources->parts.count; i++) {
            struct part part = sources->parts.items[i];
            const struct read_file *file = &sources->files[part.file];
            if (bitset_has(taken, i) || !ids_contain(*words, part.name) ||
                (own != NOT_FOUND && !text_equal(file->folder, sources->files[own].folder)))
                continue;
            bitset_add(taken, i);
            LIST_PUSH(arena, &texts, text_of(arena, file, part.lines));
        }
    }
    return strings_join(arena, texts, "\n");
}

bool test_sources_is_test_code(const struct test_sources *sources, struct line line)
{
    return is_test_code(&sources->files[line.file], line.number);
}

struct unmutated_list test_sources_unmutated(const struct test_sources *sources, uint32_t file)
{
    return sources->files[file].unmutated;
}
