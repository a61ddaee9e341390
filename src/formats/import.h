/* import.h: builds a matrix from another tool's report. */
#ifndef KILLRATE_FORMATS_IMPORT_H
#define KILLRATE_FORMATS_IMPORT_H

#include "base/error.h"
#include "model/matrix.h"

#define IMPORT_FORMATS "csv|stryker|pit|major"
/* In a Stryker report, the file of the mutants that have none. */
#define STRYKER_NO_FILE "(no file)"

struct import {
    struct matrix *matrix;
    const char *path;
    struct strings notes; /* what the user should know of how the report was read */
    size_t unattributed;  /* mutants */
};

/* `format` is one of IMPORT_FORMATS, or NULL to tell it from the file. */
bool import_read(struct arena *arena, const char *path, const char *format, struct import *import,
                 struct error *err);

/* The reader of each format. */
bool matrix_csv_read(struct import *import, struct error *err);
bool stryker_read(struct import *import, struct error *err);
bool pit_read(struct import *import, struct error *err);
bool major_read(struct import *import, struct error *err);

/* For the readers. A mutant is valid until the next is added. */

/* The mutant with this id, added if it is new. */
struct mutant *import_mutant(struct import *import, const char *id);
/* A new mutant. If the id is taken, it gets a number after it. */
struct mutant *import_new_mutant(struct import *import, const char *id);
/* In any order. Of several results for one test, the worst stands. */
void import_cell(struct import *import, struct mutant *mutant, uint32_t test, enum outcome outcome);
/* For a mutant with no verdict per test: the cell of each test that reaches it is unknown, or every
 * cell if none is known to. `detected` says that one of them caught it. */
void import_leave_open(struct import *import, struct mutant *mutant, bool detected);

#endif
