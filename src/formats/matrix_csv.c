/* The matrix as CSV: a record for each pair of a test and a mutant. A pair left out passed. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "formats/csv.h"
#include "formats/import.h"
#include "formats/number.h"

#define SHAPE "start the file with 'test,mutant,outcome', and 'cost_ms' if there are durations"

enum column { TEST, MUTANT, OUTCOME, COST, BLUNT, UNREACHED, COLUMN_COUNT };

static const char *const headings[COLUMN_COUNT] = { "test",    "mutant", "outcome",
                                                    "cost_ms", "blunt",  "unreached" };

static const struct {
    const char *word;
    enum outcome outcome;
} synonyms[] = {
    { "failed", OUTCOME_FAIL },   { "killed", OUTCOME_FAIL },  { "passed", OUTCOME_PASS },
    { "survived", OUTCOME_PASS }, { "skipped", OUTCOME_SKIP },
};

/* "2.400" and "2,400" may each be 2.4 or 2400. The file's other costs decide, so these wait. */
enum spelling { POINT, COMMA, PLAIN, SPELLING_COUNT };

struct cost_range {
    double least[SPELLING_COUNT], most[SPELLING_COUNT];
};

struct reader {
    struct import *import;
    size_t width;                     /* of the header; 0 before it */
    size_t places[COLUMN_COUNT];      /* from 1; 0 for a column that is absent */
    LIST_OF(struct cost_range) costs; /* by test */
    const char *ambiguous[PLAIN];     /* the first such cost with that mark */
    bool is_decimal[SPELLING_COUNT];  /* a plain cost has that decimal mark, or has none */
};

/* "Cost ms" is "cost_ms". */
static bool is_heading(const char *text, const char *heading)
{
    for (; *text && *heading; text++, heading++)
        if ((strchr(" -", *text) ? '_' : tolower((unsigned char)*text)) != *heading)
            return false;
    return !*text && !*heading;
}

static bool take_header(struct reader *reader, struct strings fields, struct error *err)
{
    reader->width = fields.count;
    for (size_t c = 0; c < COLUMN_COUNT; c++) {
        size_t found = 0;
        for (size_t i = 0; i < fields.count; i++)
            if (is_heading(fields.items[i], headings[c]) && !found++)
                reader->places[c] = i + 1;
        if (found > 1 || (!found && c <= OUTCOME)) {
            error_set(err, ERROR_INPUT, "the header has %s column '%s'",
                      found ? "more than one" : "no", headings[c]);
            return FAIL_HINT(err, SHAPE);
        }
    }
    return true;
}

static bool read_outcome(const char *word, enum outcome *outcome, struct error *err)
{
    for (*outcome = 0; *outcome < OUTCOME_COUNT; ++*outcome)
        if (!strcasecmp(word, outcome_name(*outcome)))
            return true;
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (!strcasecmp(word, synonyms[i].word)) {
            *outcome = synonyms[i].outcome;
            return true;
        }
    error_set(err, ERROR_INPUT, "'%.60s' is not an outcome", word);
    return FAIL_HINT(err, "write pass, fail, timeout, error, crash, memory, load-error, skip, "
                          "unreached or unknown");
}

static bool take_cost(struct reader *reader, uint32_t test, const char *text, struct error *err)
{
    struct arena *arena = reader->import->matrix->arena;
    while (reader->costs.count <= test)
        LIST_PUSH(arena, &reader->costs,
                  (struct cost_range){ { NAN, NAN, NAN }, { NAN, NAN, NAN } });
    if (!*text)
        return true;
    double cost_ms = number_decimal(text);
    if (isnan(cost_ms)) {
        error_set(err, ERROR_INPUT, "'%.60s' is not a cost", text);
        return FAIL_HINT(err, "write milliseconds, such as 12.5, or leave the field empty");
    }
    const char *mark = number_decimal_mark(text);
    enum spelling spelling = !mark ? PLAIN : *mark == '.' ? POINT : COMMA;
    if (!number_is_ambiguous(text)) {
        reader->is_decimal[spelling] = true;
        spelling = PLAIN;
    } else if (!reader->ambiguous[spelling]) {
        reader->ambiguous[spelling] = arena_strdup(arena, text);
    }
    struct cost_range *range = &reader->costs.items[test];
    range->least[spelling] = fmin(range->least[spelling], cost_ms);
    range->most[spelling] = fmax(range->most[spelling], cost_ms);
    return true;
}

/* Whether the mark divides thousands. Leaves a note where a person might read it otherwise. */
static bool divides_thousands(const struct reader *reader, enum spelling mark)
{
    struct arena *arena = reader->import->matrix->arena;
    enum spelling other = mark == POINT ? COMMA : POINT;
    bool thousands = reader->is_decimal[other] && !reader->is_decimal[mark];
    bool is_usual = mark == POINT && !reader->is_decimal[COMMA] && !reader->ambiguous[COMMA] &&
                    (reader->is_decimal[POINT] || !reader->is_decimal[PLAIN]);
    if (reader->ambiguous[mark] && !is_usual)
        LIST_PUSH(arena, &reader->import->notes,
                  arena_printf(arena, "took the %s in cost '%s' as %s",
                               mark == POINT ? "point" : "comma", reader->ambiguous[mark],
                               thousands ? "dividing thousands, by the other costs" : "decimal"));
    return thousands;
}

static void settle_costs(const struct reader *reader)
{
    struct matrix *matrix = reader->import->matrix;
    bool thousands[SPELLING_COUNT] = { false }, differ = false;
    for (enum spelling mark = POINT; mark < PLAIN; mark++)
        thousands[mark] = divides_thousands(reader, mark);
    for (size_t t = 0; t < reader->costs.count; t++) {
        const struct cost_range *range = &reader->costs.items[t];
        double least = NAN, most = NAN;
        for (size_t s = 0; s < SPELLING_COUNT; s++) {
            least = fmin(least, thousands[s] ? round(range->least[s] * 1e3) : range->least[s]);
            most = fmax(most, thousands[s] ? round(range->most[s] * 1e3) : range->most[s]);
        }
        matrix->tests.items[t].cost_ms = least;
        differ |= least < most;
    }
    if (differ)
        LIST_PUSH(matrix->arena, &reader->import->notes,
                  "where a test has several costs, the least is used");
}

static bool take_record(void *context, struct strings fields, struct error *err)
{
    struct reader *reader = context;
    struct matrix *matrix = reader->import->matrix;
    if (!reader->width)
        return take_header(reader, fields, err);
    for (size_t i = reader->width; i < fields.count; i++)
        if (*fields.items[i]) {
            error_set(err, ERROR_INPUT, "the record has %zu fields, and the header %zu",
                      fields.count, reader->width);
            return FAIL_HINT(err, "put double quotes around a field that holds the separator");
        }
    const char *values[COLUMN_COUNT];
    for (size_t c = 0; c < COLUMN_COUNT; c++) {
        size_t place = reader->places[c];
        values[c] = place && place <= fields.count ? fields.items[place - 1] : "";
        if (c <= OUTCOME && !*values[c]) {
            error_set(err, ERROR_INPUT, "the record has no %s", headings[c]);
            return FAIL_HINT(err, "complete it, or check whether the file is cut off");
        }
    }
    enum outcome outcome;
    if (!read_outcome(values[OUTCOME], &outcome, err))
        return false;
    uint32_t test = matrix_add_test(matrix, values[TEST]);
    struct mutant *mutant = import_mutant(reader->import, values[MUTANT]);
    mutant->blunt |= !strcasecmp(values[BLUNT], "true");
    mutant->unreached |= !strcasecmp(values[UNREACHED], "true");
    import_cell(reader->import, mutant, test, outcome);
    return take_cost(reader, test, values[COST], err);
}

bool matrix_csv_read(struct import *import, struct error *err)
{
    struct reader reader = { .import = import };
    if (!csv_read_file(import->path, take_record, &reader, err))
        return false;
    if (!reader.width) {
        error_set(err, ERROR_INPUT, "%s:1: it is empty", import->path);
        return FAIL_HINT(err, SHAPE);
    }
    settle_costs(&reader);
    return true;
}
