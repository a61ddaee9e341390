/* The folder that the Major mutation tool writes. Tests and mutants go by numbers there. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "formats/csv.h"
#include "formats/import.h"
#include "formats/number.h"

static const struct {
    const char *word;
    enum outcome outcome;
} statuses[] = {
    { "FAIL", OUTCOME_FAIL }, { "TIME", OUTCOME_TIMEOUT },    { "EXC", OUTCOME_ERROR },
    { "LIVE", OUTCOME_PASS }, { "UNCOV", OUTCOME_UNREACHED },
};

struct major {
    struct import *import;
    struct map tests;    /* from numbers */
    struct ids detected; /* the mutants that kill.csv says were killed */
    bool (*take)(struct major *major, struct strings fields, struct error *err);
    bool past_header;
};

static bool is_number(const char *text)
{
    uint32_t number;
    return number_take(&text, &number) && !*text;
}

static bool read_status(const char *word, enum outcome *outcome, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (!strcasecmp(word, statuses[i].word)) {
            *outcome = statuses[i].outcome;
            return true;
        }
    return FAIL(err, ERROR_INPUT, "'%.60s' is not FAIL, TIME, EXC, LIVE or UNCOV", word);
}

static bool take_test(struct major *major, struct strings fields, struct error *err)
{
    struct matrix *matrix = major->import->matrix;
    if (map_get(&major->tests, fields.items[0]) != NOT_FOUND)
        return FAIL(err, ERROR_INPUT, "two tests have the number %s", fields.items[0]);
    /* Major does not quote, so a name with a comma comes as several fields. */
    double cost_ms = fields.count > 2 ? number_decimal(fields.items[fields.count - 1]) : NAN;
    bool more = fields.count > 2 && (!isnan(cost_ms) || !*fields.items[fields.count - 1]);
    struct strings name = { fields.items + 1, fields.count - 1 - more, 0 };
    uint32_t test = matrix_add_test(matrix, strings_join(matrix->arena, name, ","));
    matrix->tests.items[test].cost_ms = cost_ms;
    map_put(matrix->arena, &major->tests, arena_strdup(matrix->arena, fields.items[0]), test);
    return true;
}

static bool take_status(struct major *major, struct strings fields, struct error *err)
{
    struct matrix *matrix = major->import->matrix;
    enum outcome outcome;
    if (!read_status(fields.items[1], &outcome, err))
        return false;
    struct mutant *mutant = import_mutant(major->import, fields.items[0]);
    mutant->unreached = outcome == OUTCOME_UNREACHED;
    if (outcome_catches(outcome))
        LIST_PUSH(matrix->arena, &major->detected, (uint32_t)(mutant - matrix->mutants.items));
    return true;
}

static bool read_pair(struct major *major, struct strings fields, uint32_t *test,
                      struct mutant **mutant, struct error *err)
{
    *test = map_get(&major->tests, fields.items[0]);
    if (*test == NOT_FOUND)
        return FAIL(err, ERROR_INPUT, "testMap.csv has no test %s", fields.items[0]);
    if (!is_number(fields.items[1]))
        return FAIL(err, ERROR_INPUT, "'%.60s' is not a mutant's number", fields.items[1]);
    *mutant = import_mutant(major->import, fields.items[1]);
    return true;
}

static bool take_kill(struct major *major, struct strings fields, struct error *err)
{
    uint32_t test;
    struct mutant *mutant;
    enum outcome outcome = OUTCOME_FAIL;
    if (!read_pair(major, fields, &test, &mutant, err) ||
        (fields.count > 2 && *fields.items[2] && !read_status(fields.items[2], &outcome, err)))
        return false;
    import_cell(major->import, mutant, test, outcome);
    return true;
}

static bool take_coverage(struct major *major, struct strings fields, struct error *err)
{
    uint32_t test;
    struct mutant *mutant;
    if (!read_pair(major, fields, &test, &mutant, err))
        return false;
    LIST_PUSH(major->import->matrix->arena, &mutant->reached, test);
    return true;
}

static bool take_record(void *context, struct strings fields, struct error *err)
{
    struct major *major = context;
    bool first = !major->past_header;
    major->past_header = true;
    if (!is_number(fields.items[0]))
        return first || FAIL(err, ERROR_INPUT, "'%.60s' is not a number", fields.items[0]);
    if (fields.count < 2 || !*fields.items[1])
        return FAIL(err, ERROR_INPUT, "the record has one field: the file may be cut off");
    return major->take(major, fields, err);
}

/* "12:ROR:<:<=:pkg.Class@method(int):34:a < b |==> a <= b". Fields between vary in number. */
static void take_log_line(struct import *import, struct strings fields)
{
    struct matrix *matrix = import->matrix;
    if (fields.count < 2 || !is_number(fields.items[0]))
        return;
    struct mutant *mutant = import_mutant(import, fields.items[0]);
    mutant->class = mutant->operator = fields.items[1];
    size_t line = 5;
    while (line < fields.count && !is_number(fields.items[line]))
        line++;
    if (line >= fields.count || mutant->edits.count)
        return;
    const char *place = fields.items[line - 1];
    struct strings rest = { fields.items + line + 1, fields.count - line - 1, 0 };
    const char *change = strings_join(matrix->arena, rest, ":");
    const char *class = arena_copy(matrix->arena, place, strcspn(place, "@$"));
    mutant->function = strchr(place, '@') ? place : NULL;
    LIST_PUSH(matrix->arena, &mutant->edits,
              (struct edit){ .file = matrix_add_file(matrix, class),
                             .line = number_or_zero(fields.items[line]),
                             .text = { change, strlen(change) } });
}

static bool read_log(struct import *import, const char *path, struct error *err)
{
    struct arena *arena = import->matrix->arena;
    char *text;
    if (!file_exists(path))
        return true;
    if (!file_read_text(arena, path, &text, err))
        return false;
    while (text)
        take_log_line(import, text_split(arena, strsep(&text, "\n"), ':'));
    return true;
}

bool major_read(struct import *import, struct error *err)
{
    static const struct {
        const char *name;
        bool (*take)(struct major *major, struct strings fields, struct error *err);
        bool needed;
    } files[] = {
        { "testMap.csv", take_test, true },
        { "kill.csv", take_status, false },
        { "killMap.csv", take_kill, true },
        { "covMap.csv", take_coverage, false },
    };
    struct arena *arena = import->matrix->arena;
    const char *folder =
        file_is_folder(import->path) ? import->path : path_folder(arena, import->path);
    struct major major = { .import = import };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = path_join(arena, folder, files[i].name);
        major.take = files[i].take;
        major.past_header = false;
        if (file_exists(path) && !csv_read_file(path, take_record, &major, err))
            return false;
        if (files[i].needed && !major.past_header) {
            error_set(err, ERROR_INPUT, "'%s' is missing or empty, so there is no matrix", path);
            return FAIL_HINT(err, "run Major again with exportKillMap=true");
        }
    }
    const char *log = path_join(arena, folder, "mutants.log");
    if (!file_exists(log) && !file_exists(path_join(arena, folder, "kill.csv")))
        LIST_PUSH(arena, &import->notes,
                  "without kill.csv or mutants.log, the mutants that survived are missing");
    for (size_t i = 0; i < major.detected.count; i++) {
        struct mutant *mutant = &import->matrix->mutants.items[major.detected.items[i]];
        if (!mutant->row.cells.count)
            import_leave_open(import, mutant, true);
    }
    return read_log(import, log, err);
}
