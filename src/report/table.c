#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"

/* A longer cell pushes only its own row out. */
enum { WIDEST_COLUMN = 60 };

struct text_table *table_new(struct arena *arena, const char *headings)
{
    struct text_table *table = ARENA_NEW(arena, struct text_table);
    table->arena = arena;
    table->headings = text_split(arena, headings, '|');
    return table;
}

void table_add(struct text_table *table, ...)
{
    struct strings row = { 0 };
    va_list args;
    va_start(args, table);
    for (const char *cell; (cell = va_arg(args, const char *));)
        LIST_PUSH(table->arena, &row, cell);
    va_end(args);
    LIST_PUSH(table->arena, &table->rows, row);
}

const char *table_number(struct arena *arena, double value, int decimals)
{
    return isnan(value) ? "-" : arena_printf(arena, "%.*f", decimals, value);
}

static bool is_numeric(const struct text_table *table, size_t column)
{
    return *table->headings.items[column] == '>';
}

static bool is_remark(const struct text_table *table, struct strings row)
{
    return row.count == 1 && table->headings.count > 1;
}

/* Row 0 is the headings. */
static struct strings row_at(const struct text_table *table, size_t at)
{
    if (at)
        return table->rows.items[at - 1];
    struct strings row = { 0 };
    for (size_t c = 0; c < table->headings.count; c++)
        LIST_PUSH(table->arena, &row, table->headings.items[c] + is_numeric(table, c));
    return row;
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static const char *colour_of(const char *cell)
{
    static const char *const colours[][2] = {
        { "KEEP", "32" }, { "DEFER", "36" }, { "TAUTOLOGY", "33" }, { "QUARANTINE", "31" }
    };
    for (size_t i = 0; i < COUNT_OF(colours); i++)
        if (text_equal(colours[i][0], cell))
            return colours[i][1];
    return NULL;
}

static void print_row(FILE *out, const struct text_table *table, struct strings row,
                      const size_t *widths, bool coloured)
{
    while (row.count && !*row.items[row.count - 1])
        row.count--;
    for (size_t c = 0; c < row.count; c++) {
        const char *cell = text_printable(table->arena, row.items[c]);
        const char *colour = coloured ? colour_of(cell) : NULL;
        int padding = widths[c] > width_of(cell) ? (int)(widths[c] - width_of(cell)) : 0;
        bool right = is_numeric(table, c) && row.count > 1;
        fprintf(out, "%*s", (c ? 2 : 0) + (right ? padding : 0), "");
        if (colour)
            fprintf(out, "\x1b[%sm%s\x1b[0m", colour, cell);
        else
            fputs(cell, out);
        fprintf(out, "%*s", !right && c + 1 < row.count ? padding : 0, "");
    }
    fputc('\n', out);
}

void table_print(FILE *out, const struct text_table *table)
{
    size_t *widths = ARENA_ARRAY(table->arena, size_t, table->headings.count);
    for (size_t r = 0; r <= table->rows.count; r++) {
        struct strings row = row_at(table, r);
        for (size_t c = 0; c < row.count && !is_remark(table, row); c++) {
            size_t width = width_of(text_printable(table->arena, row.items[c]));
            width = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
            widths[c] = width > widths[c] ? width : widths[c];
        }
    }
    const char *no_colour = getenv("NO_COLOR");
    bool coloured =
        isatty(fileno(out)) && !(no_colour && *no_colour) && !text_equal(getenv("TERM"), "dumb");
    for (size_t r = 0; r <= table->rows.count; r++)
        print_row(out, table, row_at(table, r), widths, coloured);
}

char *markdown_escape(struct arena *arena, const char *text)
{
    struct buffer escaped = { 0 };
    for (const char *at = text_printable(arena, text); *at; at++) {
        bool starts_link = text_starts_with(at, "://") ||
                           (*at == '.' && text_ends_with(buffer_text(&escaped), "www"));
        if (strchr("<>&@", *at))
            buffer_printf(&escaped, "&#%d;", *at);
        else
            buffer_printf(&escaped, "%s%c", starts_link || strchr("\\`*_[]|~$#!", *at) ? "\\" : "",
                          *at);
    }
    return buffer_finish(&escaped, arena);
}

void table_print_markdown(FILE *out, const struct text_table *table)
{
    for (size_t r = 0; r <= table->rows.count; r++) {
        struct strings row = row_at(table, r);
        for (size_t c = 0; c < table->headings.count; c++) {
            /* A remark goes in the last column, which is the wide one. */
            size_t at = is_remark(table, row) ? table->headings.count - 1 - c : c;
            fprintf(out, "| %s ",
                    at < row.count ? markdown_escape(table->arena, row.items[at]) : "");
        }
        fputs("|\n", out);
        for (size_t c = 0; !r && c < table->headings.count; c++)
            fputs(is_numeric(table, c) ? "|--:" : "|---", out);
        fputs(r ? "" : "|\n", out);
    }
}

void csv_print_text(FILE *out, const char *text)
{
    bool formula = *text && strchr("=+-@\t\r'", *text);
    bool quoted =
        strpbrk(text, ",\"\r\n") || *text == ' ' || *text == '#' || text_ends_with(text, " ");
    fputs(quoted ? "\"" : "", out);
    fputs(formula ? "'" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

/* CSV can hold a line end, but an escape code would act on the terminal that shows the file. */
static const char *printable_lines(struct arena *arena, const char *text)
{
    struct strings lines = text_split(arena, text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] = text_printable(arena, lines.items[i]);
    return strings_join(arena, lines, "\n");
}

void table_print_csv(FILE *out, const struct text_table *table)
{
    struct arena *scratch = arena_new();
    for (size_t r = 0; r <= table->rows.count; r++) {
        struct strings row = row_at(table, r);
        for (size_t c = 0; c < row.count; c++) {
            fputs(c ? "," : "", out);
            if (!is_numeric(table, c))
                csv_print_text(out, printable_lines(scratch, row.items[c]));
            else if (!text_equal(row.items[c], "-"))
                fputs(row.items[c], out);
        }
        fputc('\n', out);
        arena_reset(scratch);
    }
    arena_free(scratch);
}
