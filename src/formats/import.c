#include "formats/import.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/decoder.h"
#include "base/file.h"

static const struct format {
    const char *name;
    bool (*read)(struct import *import, struct error *err);
    char first; /* the character that such a file starts with */
} formats[] = {
    { "csv", matrix_csv_read, 0 },
    { "stryker", stryker_read, '{' },
    { "pit", pit_read, '<' },
    { "major", major_read, 0 },
};

struct mutant *import_mutant(struct import *import, const char *id)
{
    struct matrix *matrix = import->matrix;
    uint32_t place = map_get(&matrix->mutant_ids, id);
    if (place == NOT_FOUND)
        place = matrix_add_mutant(
            matrix, (struct mutant){ .id = arena_strdup(matrix->arena, id),
                                     .origin = ORIGIN_IMPORTED,
                                     .row = { .complete = true, .engine = "import" } });
    return &matrix->mutants.items[place];
}

struct mutant *import_new_mutant(struct import *import, const char *id)
{
    struct matrix *matrix = import->matrix;
    while (map_get(&matrix->mutant_ids, id) != NOT_FOUND)
        id = arena_printf(matrix->arena, "%s~%zu", id, matrix->mutants.count + 1);
    return import_mutant(import, id);
}

void import_cell(struct import *import, struct mutant *mutant, uint32_t test, enum outcome outcome)
{
    LIST_PUSH(import->matrix->arena, &mutant->row.cells,
              (struct cell){ .test = test, .outcome = outcome });
}

void import_leave_open(struct import *import, struct mutant *mutant, bool detected)
{
    for (size_t i = 0; i < mutant->reached.count; i++)
        import_cell(import, mutant, mutant->reached.items[i], OUTCOME_UNKNOWN);
    mutant->row.complete = mutant->reached.count > 0;
    mutant->reason = detected ? REASON_UNATTRIBUTED : NULL;
    import->unattributed += detected;
}

/* A kill outweighs another catch, that a doubt, and a doubt a pass. */
static int gravity(enum outcome outcome)
{
    static const int weights[OUTCOME_COUNT] = {
        [OUTCOME_UNREACHED] = 0,  [OUTCOME_SKIP] = 1,   [OUTCOME_PASS] = 2,  [OUTCOME_UNKNOWN] = 3,
        [OUTCOME_LOAD_ERROR] = 4, [OUTCOME_MEMORY] = 5, [OUTCOME_CRASH] = 6, [OUTCOME_ERROR] = 7,
        [OUTCOME_TIMEOUT] = 8,    [OUTCOME_FAIL] = 9,
    };
    return weights[outcome];
}

static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    return a->test != b->test ? COMPARE(a->test, b->test)
                              : gravity(b->outcome) - gravity(a->outcome);
}

/* Sorts the cells, keeps one for each test, and moves out those that a row leaves out. Returns the
 * number of results that a different one overruled. */
static size_t settle_row(struct matrix *matrix, struct mutant *mutant)
{
    struct cells *cells = &mutant->row.cells;
    size_t kept = 0, unreached = 0, overruled = 0;
    sort_items(cells->items, cells->count, sizeof(struct cell), compare_cells);
    struct cell previous = { 0 };
    for (size_t i = 0; i < cells->count; i++) {
        struct cell cell = cells->items[i];
        if (i && cell.test == previous.test) {
            overruled += cell.outcome != previous.outcome;
            continue;
        }
        previous = cell;
        if (cell.outcome == OUTCOME_PASS)
            LIST_PUSH(matrix->arena, &mutant->row.passed, cell.test);
        else if (cell.outcome == OUTCOME_UNREACHED)
            unreached++;
        else
            cells->items[kept++] = cell;
    }
    cells->count = kept;
    mutant->unreached |= unreached == matrix->tests.count;
    ids_sort(&mutant->reached);
    return overruled;
}

/* A test that catches something and has no duration would look free, and rank first. */
static void settle_costs(struct import *import)
{
    struct matrix *matrix = import->matrix;
    const char *untimed = NULL;
    for (size_t t = 0; t < matrix->tests.count; t++)
        matrix->run.timed |= !isnan(matrix->tests.items[t].cost_ms);
    for (size_t m = 0; matrix->run.timed && m < matrix->mutants.count; m++) {
        struct cells cells = matrix->mutants.items[m].row.cells;
        for (size_t i = 0; i < cells.count; i++)
            if (outcome_catches(cells.items[i].outcome) &&
                isnan(matrix->tests.items[cells.items[i].test].cost_ms))
                untimed = matrix->tests.items[cells.items[i].test].id;
    }
    if (!untimed)
        return;
    matrix->run.timed = false;
    for (size_t t = 0; t < matrix->tests.count; t++)
        matrix->tests.items[t].cost_ms = NAN;
    LIST_PUSH(matrix->arena, &import->notes,
              arena_printf(matrix->arena, "'%s' has no duration, so no test's is used", untimed));
}

static bool settle(struct import *import, struct error *err)
{
    struct matrix *matrix = import->matrix;
    struct arena *arena = matrix->arena;
    if (!matrix->mutants.count || !matrix->tests.count) {
        error_set(err, ERROR_INPUT, "%s:1: the report names no %s", import->path,
                  matrix->mutants.count ? "test" : "mutant");
        return FAIL_HINT(err, "check that the run which wrote it ran tests against mutants");
    }
    size_t overruled = 0;
    for (size_t m = 0; m < matrix->mutants.count; m++)
        overruled += settle_row(matrix, &matrix->mutants.items[m]);
    settle_costs(import);
    if (overruled)
        LIST_PUSH(arena, &import->notes,
                  arena_printf(
                      arena, "%zu result%s repeated a pair with another outcome; the worst stands",
                      overruled, text_plural(overruled)));
    if (import->unattributed)
        LIST_PUSH(arena, &import->notes,
                  arena_printf(arena,
                               "the report does not say which test detected %zu mutant%s, as after "
                               "a timeout; those cells are unknown",
                               import->unattributed, text_plural(import->unattributed)));
    matrix->run.generated = (uint32_t)matrix->mutants.count;
    return true;
}

static bool take_first_character(void *context, const char *bytes, size_t size)
{
    struct decoder decoder = { 0 };
    const char *text = decoder_take(&decoder, bytes, size, true).data;
    *(char *)context = text[strspn(text, " \t\r\n")];
    decoder_free(&decoder);
    return false;
}

static bool detect(const char *path, const char **name, struct error *err)
{
    struct stat status;
    char first = 0;
    if (file_is_folder(path) ||
        text_in_list("killMap.csv|testMap.csv|kill.csv", '|', path_name(path))) {
        *name = "major";
        return true;
    }
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(err, ERROR_INPUT, "cannot look into '%s' twice to tell its format", path);
        return FAIL_HINT(err, "name the format with --from " IMPORT_FORMATS);
    }
    if (!file_stream(path, take_first_character, &first, err))
        return false;
    *name = "csv";
    for (size_t i = 0; first && i < COUNT_OF(formats); i++)
        if (formats[i].first == first)
            *name = formats[i].name;
    return true;
}

bool import_read(struct arena *arena, const char *path, const char *name, struct import *import,
                 struct error *err)
{
    if (!name && !detect(path, &name, err))
        return false;
    const struct format *format = formats;
    while (!text_equal(format->name, name))
        format++;
    *import = (struct import){ .matrix = matrix_new(arena), .path = path };
    import->matrix->run = (struct run_facts){
        .runner = format->name, .engine = "import", .imported = true, .finished = true
    };
    return format->read(import, err) && settle(import, err);
}
