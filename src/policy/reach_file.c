#include "policy/reach_file.h"

#include <string.h>

#include "base/file.h"
#include "formats/keep_list.h"
#include "syntax/syntax.h"

/* An outermost function. Its first lines run when it is defined, so only its body is reach. */
struct unit {
    const char *name; /* as reach_name gives it */
    uint32_t first_line, body_line, last_line;
    bool is_test;
    bool reached;  /* by a demoted test */
    bool executed; /* by any test, which shows that it is traced */
};

struct file_units {
    bool read, parsed;
    bool traced; /* the tests' lines tell which parts of it they run */
    LIST_OF(struct unit) units;
};

struct writer {
    struct arena *arena;
    const struct project *project;
    const struct matrix *matrix;
    struct syntax *syntax;
    struct file_units *files;
    struct strings names; /* of the test at hand */
    bool lines_only;      /* the runner traces lines, but not which files a test uses */
};

const char *reach_name(struct arena *arena, const char *path, const char *function)
{
    return arena_printf(arena, "%s::%s", path, function);
}

static struct unit *unit_at(const struct file_units *file, uint32_t line)
{
    size_t low = 0, high = file->units.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->units.items[middle].last_line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low < file->units.count && file->units.items[low].first_line <= line
               ? &file->units.items[low]
               : NULL;
}

static void list_units(struct writer *writer, const char *path, const struct outline *outline,
                       struct file_units *file)
{
    for (size_t i = 0; i < outline->functions.count; i++) {
        const struct function *function = &outline->functions.items[i];
        struct unit unit = { .name = reach_name(writer->arena, path, function->name),
                             .first_line = function->first_line,
                             .body_line = function->first_line,
                             .last_line = function->last_line };
        for (uint32_t at = function->start; at < function->body_start; at++)
            unit.body_line += outline->source.data[at] == '\n';
        if (function->outermost)
            LIST_PUSH(writer->arena, &file->units, unit);
    }
}

/* A file that cannot be read or parsed counts as a whole. */
static struct file_units *units_of(struct writer *writer, uint32_t f)
{
    struct file_units *file = &writer->files[f];
    const char *path = writer->matrix->files.items[f].path;
    const struct language *language = file->read ? NULL : language_of(path, NULL);
    const struct outline *outline;
    struct bytes source;
    struct error unparsed;
    file->read = true;
    if (!language ||
        !file_read(writer->arena, project_path(writer->arena, writer->project, path), &source,
                   &unparsed) ||
        !syntax_parse(writer->syntax, language, source, &outline, &unparsed))
        return file;
    file->parsed = true;
    list_units(writer, path, outline, file);
    return file;
}

/* A runner may give the line of a decorator above the test's function. */
static struct unit *unit_of_test(const struct file_units *file, const struct test *test)
{
    for (size_t i = 0; test->line && i < file->units.count; i++) {
        struct unit *unit = &file->units.items[i];
        const char *name = unit->name + strlen(unit->name);
        while (!strchr(".:", name[-1]))
            name--;
        if (unit->last_line >= test->line)
            return strstr(test->id, name) ? unit : NULL;
    }
    return NULL;
}

static uint32_t file_of_test(const struct matrix *matrix, const struct test *test)
{
    return test->file ? map_get(&matrix->file_paths, test->file) : NOT_FOUND;
}

static void add_unit(struct writer *writer, struct unit *unit)
{
    unit->reached = true;
    if (!writer->names.count || writer->names.items[writer->names.count - 1] != unit->name)
        LIST_PUSH(writer->arena, &writer->names, unit->name);
}

static void add_file(struct writer *writer, uint32_t f, bool in_parts)
{
    const char *path = writer->matrix->files.items[f].path;
    LIST_PUSH(writer->arena, &writer->names,
              in_parts ? path : reach_name(writer->arena, path, REACH_ANYTHING));
}

/* Test code is not traced, so all of its file counts but the other tests. */
static void add_own_file(struct writer *writer, const struct test *test, uint32_t f)
{
    struct file_units *file = units_of(writer, f);
    const struct unit *own = unit_of_test(file, test);
    add_file(writer, f, own != NULL);
    for (size_t i = 0; own && i < file->units.count; i++)
        if (!file->units.items[i].is_test || &file->units.items[i] == own)
            add_unit(writer, &file->units.items[i]);
}

static void add_line(struct writer *writer, uint32_t f, uint32_t line, bool in_body)
{
    struct unit *unit = unit_at(units_of(writer, f), line);
    if (unit && (!in_body || line >= unit->body_line))
        add_unit(writer, unit);
}

/* False if they are not known. */
static bool add_files(struct writer *writer, const struct test *test)
{
    uint32_t own = file_of_test(writer->matrix, test);
    if (!test->traced || test->rough || own == NOT_FOUND)
        return false;
    if (writer->lines_only && !test->spawns) {
        struct unit *unit = unit_of_test(units_of(writer, own), test);
        if (unit)
            add_unit(writer, unit);
        LIST_PUSH(writer->arena, &writer->names, REACH_UNLISTED);
        return true;
    }
    if (!test->files_known)
        return false;
    add_own_file(writer, test, own);
    for (size_t i = 0; i < test->files.count; i++) {
        uint32_t f = test->files.items[i];
        if (f != own || test->spawns)
            add_file(writer, f,
                     writer->files[f].traced && !test->spawns && units_of(writer, f)->parsed);
    }
    return true;
}

static void gather_names(struct writer *writer, const struct test *test, struct ids caught)
{
    const struct matrix *matrix = writer->matrix;
    writer->names.count = 0;
    if (!add_files(writer, test)) {
        LIST_PUSH(writer->arena, &writer->names, REACH_ANYTHING);
        return;
    }
    for (size_t i = 0; i < test->lines.count; i++) {
        struct line line = matrix->lines.items[test->lines.items[i]];
        add_line(writer, line.file, line.number, true);
    }
    /* Its catches also show the functions that ran for it at import. */
    for (size_t i = 0; i < caught.count; i++) {
        struct edits edits = matrix->mutants.items[caught.items[i]].edits;
        for (size_t k = 0; k < edits.count; k++)
            add_line(writer, edits.items[k].file, edits.items[k].line, false);
    }
    strings_sort(&writer->names);
}

static void survey(struct writer *writer, struct ids demoted)
{
    const struct matrix *matrix = writer->matrix;
    for (size_t f = 0; f < matrix->files.count; f++)
        writer->files[f].traced = matrix->lines.count && matrix->files.items[f].mutable;
    writer->lines_only = matrix->lines.count && demoted.count;
    for (size_t t = 0; t < matrix->tests.count; t++)
        writer->lines_only &= !matrix->tests.items[t].files_known && !matrix->tests.items[t].rough;
    for (size_t i = 0; i < matrix->lines.count; i++) {
        struct line line = matrix->lines.items[i];
        struct unit *unit =
            writer->lines_only ? unit_at(units_of(writer, line.file), line.number) : NULL;
        writer->files[line.file].traced = true;
        if (unit)
            unit->executed = true;
    }
    for (size_t i = 0; i < demoted.count; i++) {
        uint32_t f = file_of_test(matrix, &matrix->tests.items[demoted.items[i]]);
        if (f != NOT_FOUND)
            units_of(writer, f);
    }
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        uint32_t f = file_of_test(matrix, test);
        struct unit *unit = f == NOT_FOUND ? NULL : unit_of_test(&writer->files[f], test);
        if (unit)
            unit->is_test = true;
    }
}

static void put_names(struct buffer *text, struct strings names)
{
    for (size_t i = 0; i < names.count; i++) {
        buffer_add_text(text, "  ");
        keep_list_add(text, names.items[i]);
    }
}

bool reach_file_write(struct batch *batch, const struct project *project,
                      const struct matrix *matrix, const struct catches *catches,
                      struct ids demoted, struct error *err)
{
    if (!demoted.count && project->bench && !project_has(project, REACH_FILE))
        return true;
    struct arena *arena = arena_new();
    struct writer writer = { .arena = arena,
                             .project = project,
                             .matrix = matrix,
                             .syntax = syntax_open(),
                             .files = ARENA_ARRAY(arena, struct file_units, matrix->files.count) };
    survey(&writer, demoted);
    struct strings ids = { 0 }, others = { 0 };
    for (size_t i = 0; i < demoted.count; i++)
        LIST_PUSH(arena, &ids, matrix->tests.items[demoted.items[i]].id);
    strings_sort(&ids);
    struct buffer tests = { 0 }, text = { 0 };
    for (size_t i = 0; i < ids.count; i++) {
        uint32_t t = map_get(&matrix->test_ids, ids.items[i]);
        gather_names(&writer, &matrix->tests.items[t], catches->by_test[t]);
        buffer_add_char(&tests, '\n');
        keep_list_add(&tests, ids.items[i]);
        put_names(&tests, writer.names);
    }
    for (size_t f = 0; f < matrix->files.count; f++)
        for (size_t i = 0; i < writer.files[f].units.count; i++) {
            const struct unit *unit = &writer.files[f].units.items[i];
            if (!unit->reached && (unit->executed || unit->is_test || !writer.lines_only))
                LIST_PUSH(arena, &others, unit->name);
        }
    strings_sort(&others);
    buffer_add_text(&text,
                    "# What each demoted test reaches. 'killrate apply' writes this file.\n");
    if (others.count)
        buffer_add_text(&text, "# First, the functions that none of them reaches.\n");
    put_names(&text, others);
    buffer_add_text(&text, buffer_finish(&tests, arena));
    syntax_close(writer.syntax);
    arena_free(arena);
    return batch_add_text(batch, project_path(batch->arena, project, REACH_FILE),
                          buffer_finish(&text, batch->arena), err);
}

bool reach_file_read(struct arena *arena, const struct project *project, struct reach_file *file,
                     struct error *err)
{
    char *text;
    *file = (struct reach_file){ 0 };
    if (!project_has(project, REACH_FILE))
        return true;
    if (!file_read_text(arena, project_path(arena, project, REACH_FILE), &text, err))
        return false;
    /* After a merge that went wrong, no line can be trusted to stand below its own test. */
    if (strstr(text, "\n<<<<<<< "))
        return true;
    struct strings lines = text_split(arena, text, '\n');
    struct keep_list list = keep_list_parse(arena, REACH_FILE, text);
    uint32_t test = NOT_FOUND;
    for (size_t i = 0; i < list.entries.count; i++) {
        const char *name = list.entries.items[i].id;
        if (strchr(" \t", *lines.items[list.entries.items[i].line - 1])) {
            map_put(arena, &file->names, name, 0);
            if (test != NOT_FOUND)
                LIST_PUSH(arena, &file->reaches.items[test], name);
        } else if ((test = map_get(&file->tests, name)) == NOT_FOUND) {
            map_put(arena, &file->tests, name, test = (uint32_t)file->reaches.count);
            LIST_PUSH(arena, &file->reaches, (struct strings){ 0 });
        }
    }
    return true;
}
