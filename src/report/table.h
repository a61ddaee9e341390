/* table.h: rows of text, printed for a terminal, as Markdown or as CSV. Each form keeps users' text
 * as text. */
#ifndef KILLRATE_REPORT_TABLE_H
#define KILLRATE_REPORT_TABLE_H

#include <stdio.h>

#include "base/text.h"

struct text_table {
    struct arena *arena;
    struct strings headings;      /* one that starts with '>' heads numbers, which align right */
    LIST_OF(struct strings) rows; /* a row of one cell, in a wider table, is a remark across it */
};

/* `headings` is divided by '|'. */
struct text_table *table_new(struct arena *arena, const char *headings);
/* Adds a row of the arguments up to a NULL. They are borrowed. */
void table_add(struct text_table *table, ...) __attribute__((sentinel));
/* "-" for NAN. */
const char *table_number(struct arena *arena, double value, int decimals);

/* Verdicts get colour on a terminal, unless NO_COLOR is set. */
void table_print(FILE *out, const struct text_table *table);
void table_print_markdown(FILE *out, const struct text_table *table);
/* Numbers that are "-" are left empty. Control characters but the newline are written out. */
void table_print_csv(FILE *out, const struct text_table *table);

/* Quotes as needed. Text that a spreadsheet would take for a formula, or that starts with an
 * apostrophe, gets an apostrophe before it. */
void csv_print_text(FILE *out, const char *text);
/* One line that Markdown shows as it is, also in a table. */
char *markdown_escape(struct arena *arena, const char *text);

#endif
