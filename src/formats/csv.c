#include "formats/csv.h"

#include <string.h>

#include "base/decoder.h"
#include "base/file.h"

struct csv {
    const char *path;
    csv_take *take;
    void *context;
    struct error *err;
    struct decoder decoder;
    struct buffer pending; /* decoded text from the start of a record on */
    struct buffer fields;  /* of the record at hand, each with its NUL */
    size_t starts[CSV_FIELD_LIMIT], count;
    size_t line;
    char separator;
    bool failed;
};

/* Where a scan of the pending text stands. */
struct cursor {
    const char *at, *end;
    size_t lines;
    bool last; /* nothing will follow `end` */
};

static bool refuse(struct csv *csv, const char *cause)
{
    csv->failed = true;
    return FAIL(csv->err, ERROR_INPUT, "%s:%zu: %s", csv->path, csv->line, cause);
}

static bool ends_line(const struct cursor *cursor)
{
    return cursor->at == cursor->end || *cursor->at == '\n' || *cursor->at == '\r';
}

static void skip_spaces(struct cursor *cursor, char separator)
{
    while (*cursor->at != separator && (*cursor->at == ' ' || *cursor->at == '\t'))
        cursor->at++;
}

/* False if the closing quote has not come. */
static bool scan_quoted(struct csv *csv, struct cursor *cursor)
{
    for (cursor->at++; cursor->at < cursor->end; cursor->at++) {
        if (*cursor->at == '"' && *++cursor->at != '"')
            return true;
        cursor->lines += *cursor->at == '\n';
        if (*cursor->at != '\r' || cursor->at[1] != '\n')
            buffer_add_char(&csv->fields, *cursor->at);
    }
    return false;
}

static void scan_bare(struct csv *csv, struct cursor *cursor)
{
    const char *start = cursor->at;
    while (!ends_line(cursor) && *cursor->at != csv->separator)
        cursor->at++;
    const char *end = cursor->at;
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    buffer_add(&csv->fields, start, (size_t)(end - start));
}

/* False if the record is not whole yet, or is refused. */
static bool scan_fields(struct csv *csv, struct cursor *cursor)
{
    for (;; cursor->at++) {
        if (csv->count == CSV_FIELD_LIMIT)
            return refuse(csv, "a record has more than 256 fields");
        csv->starts[csv->count++] = csv->fields.size;
        skip_spaces(cursor, csv->separator);
        if (*cursor->at == '"' && !scan_quoted(csv, cursor))
            return cursor->last && refuse(csv, "a quote is never closed: the file may be cut off");
        scan_bare(csv, cursor);
        buffer_add(&csv->fields, "", 1);
        if (ends_line(cursor))
            return true;
    }
}

/* The first of the separators in the line, which may be Excel's "sep=;". */
static char separator_of(const char *line)
{
    size_t at = strcspn(line, ",;\r\n"), tab = strcspn(line, "\t\r\n");
    if (line[at] == ',' || line[at] == ';')
        return line[at];
    return line[tab] == '\t' ? '\t' : ',';
}

static bool hand_over(struct csv *csv)
{
    const char *fields[CSV_FIELD_LIMIT];
    for (size_t i = 0; i < csv->count; i++) {
        const char *field = csv->fields.bytes + csv->starts[i];
        fields[i] = field + (*field == '\'' && field[1] && strchr("=+-@\t\r'", field[1]));
    }
    bool blank = csv->fields.size == csv->count;
    csv->failed =
        !blank && !csv->take(csv->context, (struct strings){ fields, csv->count, 0 }, csv->err);
    return !csv->failed || FAIL_WRAP(csv->err, "%s:%zu", csv->path, csv->line);
}

/* Moves past one record, comment or blank line. False if it is not whole yet, or is refused. */
static bool take_record(struct csv *csv, struct cursor *cursor)
{
    char separator = csv->separator;
    buffer_clear(&csv->fields);
    csv->count = 0;
    skip_spaces(cursor, separator ? separator : ',');
    bool skipped = ends_line(cursor) || *cursor->at == '#';
    if (!separator && !skipped) {
        csv->separator = separator_of(cursor->at);
        skipped = text_starts_with(cursor->at, "sep=");
    }
    while (skipped && !ends_line(cursor))
        cursor->at++;
    /* A CR at the very end may be half of a CRLF. */
    if ((!skipped && !scan_fields(csv, cursor)) ||
        (!cursor->last && cursor->at + (*cursor->at == '\r') >= cursor->end)) {
        csv->separator = separator;
        return false;
    }
    cursor->at += *cursor->at == '\r';
    cursor->at += *cursor->at == '\n';
    return skipped || hand_over(csv);
}

static void take_text(struct csv *csv, struct bytes text, bool last)
{
    buffer_add(&csv->pending, text.data, text.size);
    const char *start = csv->pending.bytes, *end = start + csv->pending.size;
    const char *nul = memchr(start, '\0', csv->pending.size);
    struct cursor cursor = { start, nul ? nul : end, 0, last && !nul };
    while (start < cursor.end && take_record(csv, &cursor)) {
        start = cursor.at;
        csv->line += cursor.lines + 1;
        cursor.lines = 0;
    }
    buffer_drop(&csv->pending, (size_t)(start - csv->pending.bytes));
    if (!csv->failed && nul)
        refuse(csv, "it holds a NUL byte, so it is not text");
    if (!csv->failed && csv->pending.size > CSV_RECORD_LIMIT_BYTES)
        refuse(csv, "a record is longer than 1 MiB");
}

static bool feed(void *context, const char *bytes, size_t size)
{
    struct csv *csv = context;
    take_text(csv, decoder_take(&csv->decoder, bytes, size, false), false);
    return !csv->failed;
}

bool csv_read_file(const char *path, csv_take *take, void *context, struct error *err)
{
    struct csv csv = { .path = path, .take = take, .context = context, .err = err, .line = 1 };
    bool ok = file_stream(path, feed, &csv, err);
    if (ok && !csv.failed)
        take_text(&csv, decoder_take(&csv.decoder, "", 0, true), true);
    decoder_free(&csv.decoder);
    buffer_free(&csv.pending);
    buffer_free(&csv.fields);
    return ok && !csv.failed;
}
