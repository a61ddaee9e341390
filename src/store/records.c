#include "store/records.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

static bool is_in_format(const struct column *column, int format)
{
    return column->first <= format && (!column->last || format <= column->last);
}

/* The quoted name of each column of that format, or `mark` in its stead, after a comma. */
static char *column_list(struct arena *arena, const struct table *table, int format,
                         const char *mark)
{
    struct buffer list = { 0 };
    for (const struct column *column = table->columns; column->name; column++)
        if (is_in_format(column, format))
            buffer_printf(&list, mark ? ", %s" : ", \"%s\"", mark ? mark : column->name);
    return buffer_finish(&list, arena);
}

char *records_create_sql(struct arena *arena, const struct table *table)
{
    return arena_printf(arena, "CREATE TABLE %s (place INTEGER%s%s, sum)", table->name,
                        table->shares_places ? "" : " PRIMARY KEY",
                        column_list(arena, table, STORE_FORMAT, NULL));
}

char *records_insert_sql(struct arena *arena, const struct table *table)
{
    return arena_printf(arena, "INSERT OR REPLACE INTO %s VALUES (?%s, ?)", table->name,
                        column_list(arena, table, STORE_FORMAT, "?"));
}

char *records_select_sql(struct arena *arena, const struct table *table, int format,
                         const char *rest)
{
    return arena_printf(arena, "SELECT place%s, sum FROM %s %s",
                        column_list(arena, table, format, NULL), table->name, rest);
}

/* SQLite checks the structure of its pages, but not what they hold. */
static uint64_t field_sum(enum column_kind kind, const void *field, uint64_t sum)
{
    const struct bytes *bytes = field;
    const struct ids *ids = field;
    const struct cells *cells = field;
    switch (kind) {
    case COLUMN_TEXT:
        return *(const char *const *)field ? hash_text(*(const char *const *)field, sum) : sum;
    case COLUMN_BOOL:
        return hash_bytes(field, sizeof(bool), sum);
    case COLUMN_U32:
        return hash_bytes(field, sizeof(uint32_t), sum);
    case COLUMN_U64:
        return hash_bytes(field, sizeof(uint64_t), sum);
    case COLUMN_REAL: /* SQLite keeps neither the kind of a NAN nor the sign of a zero */
        return fabs(*(const double *)field) > 0 ? hash_bytes(field, sizeof(double), sum) : sum;
    case COLUMN_BYTES:
        return hash_bytes(bytes->data, bytes->size, sum);
    case COLUMN_IDS:
        return hash_bytes(ids->items, ids->count * sizeof *ids->items, sum);
    default:
        return hash_bytes(cells->items, cells->count * sizeof *cells->items, sum);
    }
}

static int bind_numbers(sqlite3_stmt *insert, int at, enum column_kind kind, const void *field)
{
    const struct ids *ids = field;
    const struct cells *cells = field;
    size_t count = kind == COLUMN_IDS ? ids->count : cells->count;
    uint32_t *numbers = memory_resize(NULL, count * sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        if (kind == COLUMN_IDS) {
            numbers[i] = htole32(ids->items[i]);
        } else {
            struct cell cell = cells->items[i];
            numbers[i] =
                htole32((uint32_t)cell.confirmed << 31 | (uint32_t)cell.searched << 30 |
                        (uint32_t)cell.test << 5 | (uint32_t)cell.alone << 4 | cell.outcome);
        }
    }
    return sqlite3_bind_blob64(insert, at, numbers, count * sizeof *numbers, free);
}

static int bind_field(sqlite3_stmt *insert, int at, enum column_kind kind, const void *field)
{
    const struct bytes *bytes = field;
    switch (kind) {
    case COLUMN_TEXT:
        return sqlite3_bind_text(insert, at, *(const char *const *)field, -1, SQLITE_STATIC);
    case COLUMN_BOOL:
        return sqlite3_bind_int(insert, at, *(const bool *)field);
    case COLUMN_U32:
        return sqlite3_bind_int64(insert, at, *(const uint32_t *)field);
    case COLUMN_U64:
        return sqlite3_bind_int64(insert, at, (sqlite3_int64) * (const uint64_t *)field);
    case COLUMN_REAL:
        return sqlite3_bind_double(insert, at, *(const double *)field);
    case COLUMN_BYTES:
        return sqlite3_bind_blob64(insert, at, bytes->data, bytes->size, SQLITE_STATIC);
    default:
        return bind_numbers(insert, at, kind, field);
    }
}

bool record_write(sqlite3_stmt *insert, const struct table *table, uint64_t place, const void *item)
{
    int at = 1, status = sqlite3_bind_int64(insert, at, (sqlite3_int64)place);
    uint64_t sum = place;
    for (const struct column *column = table->columns; !status && column->name; column++) {
        if (!is_in_format(column, STORE_FORMAT))
            continue;
        const void *field = (const char *)item + column->offset;
        status = bind_field(insert, ++at, column->kind, field);
        sum = field_sum(column->kind, field, sum);
    }
    bool ok = !status && !sqlite3_bind_int64(insert, at + 1, (sqlite3_int64)sum) &&
              sqlite3_step(insert) == SQLITE_DONE;
    sqlite3_reset(insert);
    return ok;
}

static struct bytes read_bytes(struct arena *arena, sqlite3_stmt *select, int at)
{
    if (sqlite3_column_type(select, at) == SQLITE_NULL)
        return (struct bytes){ 0 };
    const void *data = sqlite3_column_blob(select, at);
    size_t size = (size_t)sqlite3_column_bytes(select, at);
    return (struct bytes){ arena_copy(arena, data, size), size };
}

static void read_numbers(struct arena *arena, sqlite3_stmt *select, int at, enum column_kind kind,
                         void *field)
{
    const char *data = sqlite3_column_blob(select, at);
    size_t count = (size_t)sqlite3_column_bytes(select, at) / sizeof(uint32_t);
    struct ids *ids = field;
    struct cells *cells = field;
    if (kind == COLUMN_IDS)
        *ids = (struct ids){ ARENA_ARRAY(arena, uint32_t, count), count, count };
    else
        *cells = (struct cells){ ARENA_ARRAY(arena, struct cell, count), count, count };
    for (size_t i = 0; i < count; i++) {
        uint32_t number;
        memcpy(&number, data + i * sizeof number, sizeof number);
        number = le32toh(number);
        if (kind == COLUMN_IDS)
            ids->items[i] = number;
        else
            cells->items[i] = (struct cell){ number << 2 >> 7, number >> 30 & 1, number >> 31,
                                             number & 15, number >> 4 & 1 };
    }
}

static void read_field(struct arena *arena, sqlite3_stmt *select, int at, enum column_kind kind,
                       void *field)
{
    bool null = sqlite3_column_type(select, at) == SQLITE_NULL;
    switch (kind) {
    case COLUMN_TEXT:
        *(const char **)field = read_bytes(arena, select, at).data;
        break;
    case COLUMN_BOOL:
        *(bool *)field = sqlite3_column_int(select, at) != 0;
        break;
    case COLUMN_U32:
        *(uint32_t *)field = (uint32_t)sqlite3_column_int64(select, at);
        break;
    case COLUMN_U64:
        *(uint64_t *)field = (uint64_t)sqlite3_column_int64(select, at);
        break;
    case COLUMN_REAL:
        *(double *)field = null ? NAN : sqlite3_column_double(select, at);
        break;
    case COLUMN_BYTES:
        *(struct bytes *)field = read_bytes(arena, select, at);
        break;
    default:
        read_numbers(arena, select, at, kind, field);
    }
}

bool record_read(struct arena *arena, sqlite3_stmt *select, const struct table *table, int format,
                 uint64_t *place, void *item)
{
    int at = 0;
    uint64_t sum = *place = (uint64_t)sqlite3_column_int64(select, 0);
    for (const struct column *column = table->columns; column->name; column++) {
        if (!is_in_format(column, format))
            continue;
        void *field = column->last ? arena_alloc(arena, 1, sizeof(struct ids))
                                   : (char *)item + column->offset;
        read_field(arena, select, ++at, column->kind, field);
        sum = field_sum(column->kind, field, sum);
    }
    return sqlite3_column_int64(select, at + 1) == (sqlite3_int64)sum;
}
