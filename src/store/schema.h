/* schema.h: the store's tables, as the fields of the matrix's structs that their columns hold. */
#ifndef KILLRATE_STORE_SCHEMA_H
#define KILLRATE_STORE_SCHEMA_H

#include "store/cache.h"

enum column_kind {
    COLUMN_TEXT,
    COLUMN_BOOL,
    COLUMN_U32, /* also enums */
    COLUMN_U64,
    COLUMN_REAL,  /* NAN is NULL */
    COLUMN_BYTES, /* struct bytes */
    COLUMN_IDS,   /* struct ids, as 32-bit little-endian numbers */
    COLUMN_CELLS, /* struct cells, as such numbers: confirmed << 31 | searched << 30 | test << 5 |
                     alone << 4 | outcome */
};

struct column {
    const char *name;
    size_t offset;
    enum column_kind kind;
    /* The formats that have it; `last` is 0 while it is in use, and else no field holds it. */
    int first, last;
};

/* Each table also has the columns `place` (the item's place in its list, its mutant's, or its key)
 * and `sum` (a checksum of the others). */
struct table {
    const char *name;
    const struct column *columns; /* ends with a row that has no name */
    size_t item_size;
    bool shares_places; /* several rows may have one place */
};

enum table_id {
    TABLE_RUN,
    TABLE_FILE,
    TABLE_LINE,
    TABLE_FIXTURE,
    TABLE_TEST,
    TABLE_MUTANT,
    TABLE_EDIT,
    /* The tables from here on outlast the matrix. */
    TABLE_CACHE,
    TABLE_ROSTER,
    TABLE_CLEAN_RUN,
    TABLE_COUNT,
};

extern const struct table schema_tables[TABLE_COUNT];

/* Whether every reference in a loaded matrix points at something. */
bool schema_holds(const struct matrix *matrix);

#endif
