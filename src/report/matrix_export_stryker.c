#include <math.h>
#include <string.h>

#include "base/json.h"
#include "formats/import.h"
#include "formats/position.h"
#include "report/matrix_export.h"
#include "syntax/language.h"

struct writer {
    struct json_writer out;
    struct arena *arena;
    const struct matrix *matrix;
    const struct catches *catches;
    const char **test_ids; /* as the report knows them */
};

static const char *status_word(const struct writer *writer, uint32_t m)
{
    static const char *const words[STATUS_COUNT] = {
        [STATUS_CAUGHT] = "Timeout",        [STATUS_SURVIVED] = "Survived",
        [STATUS_UNREACHED] = "NoCoverage",  [STATUS_UNKNOWN] = "Pending",
        [STATUS_UNVIABLE] = "CompileError", [STATUS_INVALID] = "Ignored",
    };
    struct ids catchers = writer->catches->by_mutant[m];
    for (size_t i = 0; i < catchers.count; i++)
        if (row_outcome(&writer->matrix->mutants.items[m].row, catchers.items[i]) !=
            OUTCOME_TIMEOUT)
            return "Killed";
    return words[writer->catches->status[m]];
}

static void put_position(struct json_writer *out, const char *key, struct position position)
{
    json_open(out, key, '{');
    json_put_integer(out, "line", position.line ? position.line : 1);
    json_put_integer(out, "column", position.column);
    json_close(out, '}');
}

/* The report has one place for a mutant, so the edits of its first file become one. */
static void put_change(struct writer *writer, struct edits edits, const struct line_index *lines)
{
    struct position start = { edits.count ? edits.items->line : 1, 1 }, end = start;
    struct buffer text = { 0 };
    for (size_t i = 0; i < edits.count && edits.items[i].file == edits.items->file; i++) {
        const struct edit *edit = &edits.items[i];
        if (i && lines->text.data)
            buffer_add(&text, lines->text.data + edit[-1].end, edit->start - edit[-1].end);
        buffer_add(&text, edit->text.data, edit->text.size);
        if (lines->text.data) {
            start = position_at(lines, edits.items->start);
            end = position_at(lines, edit->end);
        }
    }
    json_put_bytes(&writer->out, "replacement", (struct bytes){ buffer_text(&text), text.size });
    buffer_free(&text);
    json_open(&writer->out, "location", '{');
    put_position(&writer->out, "start", start);
    put_position(&writer->out, "end", end);
    json_close(&writer->out, '}');
}

static void put_tests(struct writer *writer, const char *key, struct ids tests)
{
    json_open(&writer->out, key, '[');
    for (size_t i = 0; i < tests.count; i++)
        if (writer->catches->votes[tests.items[i]])
            json_put_text(&writer->out, NULL, writer->test_ids[tests.items[i]]);
    json_close(&writer->out, ']');
}

/* What the schema has no words for, so that reading the report back flatters no test. */
static void put_own_cells(struct writer *writer, const struct mutant *mutant)
{
    const struct row *row = &mutant->row;
    bool plain = row->complete && !mutant->blunt;
    for (size_t i = 0; i < row->cells.count; i++)
        plain &= row->cells.items[i].outcome == OUTCOME_FAIL;
    if (plain || mutant->rejection)
        return;
    json_put_bool(&writer->out, "killrateBlunt", mutant->blunt);
    json_open(&writer->out, "killrateCells", '{');
    size_t count = row->complete ? row->cells.count : writer->matrix->tests.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t t = row->complete ? row->cells.items[i].test : i;
        if (writer->catches->votes[t])
            json_put_text(&writer->out, writer->test_ids[t], outcome_name(row_outcome(row, t)));
    }
    json_close(&writer->out, '}');
}

static void put_mutant(struct writer *writer, uint32_t m, const struct line_index *lines)
{
    const struct mutant *mutant = &writer->matrix->mutants.items[m];
    struct json_writer *out = &writer->out;
    json_open(out, NULL, '{');
    json_put_text(out, "id", mutant->id);
    json_put_text(out, "mutatorName", mutant->class ? mutant->class : origin_name(mutant->origin));
    json_put_text(out, "status", status_word(writer, m));
    if (mutant->reason)
        json_put_text(out, "statusReason", mutant->reason);
    put_change(writer, mutant->edits, lines);
    put_tests(writer, "killedBy", writer->catches->by_mutant[m]);
    if (mutant->reached.count)
        put_tests(writer, "coveredBy", mutant->reached);
    put_own_cells(writer, mutant);
    json_close(out, '}');
}

static void put_file(struct writer *writer, const struct source_file *file, struct ids mutants)
{
    const struct language *language = language_of(file->path, NULL);
    struct line_index lines = line_index_new(writer->arena, file->content);
    json_open(&writer->out, file->path, '{');
    json_put_text(&writer->out, "language", language ? language->name : "plaintext");
    json_put_bytes(&writer->out, "source",
                   file->content.data ? file->content : (struct bytes){ "", 0 });
    json_open(&writer->out, "mutants", '[');
    for (size_t i = 0; i < mutants.count; i++)
        put_mutant(writer, mutants.items[i], &lines);
    json_close(&writer->out, ']');
    json_close(&writer->out, '}');
}

static void put_files(struct writer *writer)
{
    static const struct source_file no_file = { .path = STRYKER_NO_FILE };
    const struct matrix *matrix = writer->matrix;
    size_t count = matrix->files.count;
    struct ids *by_file = ARENA_ARRAY(writer->arena, struct ids, count + 1);
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        struct edits edits = matrix->mutants.items[m].edits;
        LIST_PUSH(writer->arena, &by_file[edits.count ? edits.items->file : count], m);
    }
    json_open(&writer->out, "files", '{');
    for (size_t f = 0; f <= count; f++)
        if (by_file[f].count)
            put_file(writer, f < count ? &matrix->files.items[f] : &no_file, by_file[f]);
    json_close(&writer->out, '}');
}

static void put_test_file(struct writer *writer, const char *path, struct ids tests)
{
    struct json_writer *out = &writer->out;
    json_open(out, path, '{');
    json_open(out, "tests", '[');
    for (size_t i = 0; i < tests.count; i++) {
        const struct test *test = &writer->matrix->tests.items[tests.items[i]];
        json_open(out, NULL, '{');
        json_put_text(out, "id", writer->test_ids[tests.items[i]]);
        json_put_text(out, "name", test->id);
        if (test->line) {
            json_open(out, "location", '{');
            put_position(out, "start", (struct position){ test->line, 1 });
            json_close(out, '}');
        }
        if (!isnan(test->cost_ms))
            json_put_number(out, "killrateCostMs", test->cost_ms, 6);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_close(out, '}');
}

static void put_test_files(struct writer *writer)
{
    const struct matrix *matrix = writer->matrix;
    struct ids *groups = ARENA_ARRAY(writer->arena, struct ids, matrix->tests.count);
    struct strings paths = { 0 };
    struct map places = { 0 };
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        const char *path = matrix->tests.items[t].file ? matrix->tests.items[t].file : "";
        if (!writer->catches->votes[t])
            continue;
        if (map_get(&places, path) == NOT_FOUND) {
            map_put(writer->arena, &places, path, (uint32_t)paths.count);
            LIST_PUSH(writer->arena, &paths, path);
        }
        struct ids *group = &groups[map_get(&places, path)];
        LIST_PUSH(writer->arena, group, t);
    }
    json_open(&writer->out, "testFiles", '{');
    for (size_t i = 0; i < paths.count; i++)
        put_test_file(writer, paths.items[i], groups[i]);
    json_close(&writer->out, '}');
}

void matrix_export_stryker(FILE *file, const struct matrix *matrix, const struct catches *catches)
{
    struct writer writer = {
        { .file = file, .line_depth = 4 }, arena_new(), matrix, catches, NULL
    };
    struct json_writer *out = &writer.out;
    writer.test_ids = ARENA_ARRAY(writer.arena, const char *, matrix->tests.count);
    for (size_t t = 0; t < matrix->tests.count; t++)
        writer.test_ids[t] = arena_printf(writer.arena, "%zu", t);
    json_open(out, NULL, '{');
    json_put_text(out, "schemaVersion", "2");
    json_open(out, "thresholds", '{'); /* required; these are Stryker's defaults */
    json_put_integer(out, "high", 80);
    json_put_integer(out, "low", 60);
    json_close(out, '}');
    json_open(out, "framework", '{');
    json_put_text(out, "name", "killrate");
    json_put_text(out, "version", KILLRATE_VERSION);
    json_close(out, '}');
    json_open(out, "config", '{');
    json_put_bool(out, "disableBail", true);
    json_close(out, '}');
    put_files(&writer);
    put_test_files(&writer);
    json_close(out, '}');
    arena_free(writer.arena);
}
