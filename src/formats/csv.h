/* csv.h: reads CSV as a stream, the way people and spreadsheets save it. Fields are divided by
 * commas, semicolons or tabs, whichever the first record uses. Blank lines, lines that start with
 * '#' and spaces around a field are skipped. The apostrophe of csv_print_text is taken off. */
#ifndef KILLRATE_FORMATS_CSV_H
#define KILLRATE_FORMATS_CSV_H

#include "base/error.h"
#include "base/text.h"

enum { CSV_RECORD_LIMIT_BYTES = 1 << 20, CSV_FIELD_LIMIT = 256 };

/* Takes a record, whose fields are borrowed. A failure gets the name and line put before it. */
typedef bool csv_take(void *context, struct strings fields, struct error *err);

bool csv_read_file(const char *path, csv_take *take, void *context, struct error *err);

#endif
