/* The mutation testing report of Stryker, schema 1 or 2, also as real files bend it. */
#include <math.h>
#include <string.h>

#include "formats/import.h"
#include "formats/json_file.h"
#include "formats/position.h"

enum { LIMIT_MIB = 512 };

#define DETECTED "Killed|Timeout"
#define UNFINISHED "Pending|RuntimeError"
#define DROPPED "CompileError|BuildError|Ignored|Skipped"

struct stryker {
    struct import *import;
    struct arena *arena;
    struct map tests; /* from the report's ids */
    /* Signs of whether each mutant's run stopped at its first killer. */
    bool stopped_early, may_have_stopped, several_killers;
};

static const char *member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Ids should be strings, and are sometimes numbers. NULL for anything else. */
static const char *id_text(struct stryker *stryker, const json_t *id)
{
    return json_is_integer(id) ? arena_printf(stryker->arena, "%lld", json_integer_value(id))
                               : json_string_value(id);
}

static struct position position_of(const json_t *object, const char *key)
{
    const json_t *position = json_object_get(json_object_get(object, "location"), key);
    return (struct position){ (uint32_t)json_integer_value(json_object_get(position, "line")),
                              (uint32_t)json_integer_value(json_object_get(position, "column")) };
}

static void add_test(struct stryker *stryker, const char *file, const json_t *entry)
{
    struct matrix *matrix = stryker->import->matrix;
    const char *id = id_text(stryker, json_object_get(entry, "id")), *name = member(entry, "name");
    if (!id || map_get(&stryker->tests, id) != NOT_FOUND)
        return;
    name = name && *name ? name : id;
    if (map_get(&matrix->test_ids, name) != NOT_FOUND && *file)
        name = arena_printf(stryker->arena, "%s::%s", file, name);
    if (map_get(&matrix->test_ids, name) != NOT_FOUND)
        name = arena_printf(stryker->arena, "%s (%s)", name, id);
    uint32_t place = matrix_add_test(matrix, name);
    struct test *test = &matrix->tests.items[place];
    const json_t *cost_ms = json_object_get(entry, "killrateCostMs");
    test->file = *file ? arena_strdup(matrix->arena, file) : NULL;
    test->line = position_of(entry, "start").line;
    test->cost_ms = json_is_number(cost_ms) ? fmax(0, json_number_value(cost_ms)) : NAN;
    map_put(stryker->arena, &stryker->tests, id, place);
}

/* A killer that the report does not define still is a test, with its id for a name. */
static struct ids tests_of(struct stryker *stryker, const json_t *ids, bool killers)
{
    struct matrix *matrix = stryker->import->matrix;
    struct ids tests = { 0 };
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = id_text(stryker, json_array_get(ids, i));
        uint32_t place = id ? map_get(&stryker->tests, id) : NOT_FOUND;
        if (place == NOT_FOUND && id && killers)
            map_put(stryker->arena, &stryker->tests, id, place = matrix_add_test(matrix, id));
        if (place != NOT_FOUND)
            LIST_PUSH(matrix->arena, &tests, place);
    }
    ids_sort(&tests);
    return tests;
}

static void weigh_bail(struct stryker *stryker, const json_t *entry, size_t killers)
{
    const json_t *completed = json_object_get(entry, "testsCompleted");
    size_t covering = json_array_size(json_object_get(entry, "coveredBy"));
    stryker->several_killers |= killers > 1;
    if (json_is_integer(completed) && covering)
        stryker->stopped_early |= json_integer_value(completed) < (json_int_t)covering;
    else
        stryker->may_have_stopped |= (covering ? covering : stryker->tests.count) > killers;
}

/* A report that killrate wrote says how each test caught the mutant. */
static bool take_own_cells(struct stryker *stryker, struct mutant *mutant, const json_t *entry)
{
    json_t *cells = json_object_get(entry, "killrateCells"), *name;
    const char *id;
    json_object_foreach(cells, id, name)
    {
        enum outcome outcome;
        uint32_t test = map_get(&stryker->tests, id);
        if (test != NOT_FOUND && outcome_from_name(json_string_value(name), &outcome))
            import_cell(stryker->import, mutant, test, outcome);
    }
    mutant->blunt = json_is_true(json_object_get(entry, "killrateBlunt"));
    return cells != NULL;
}

static void take_results(struct stryker *stryker, struct mutant *mutant, const json_t *entry,
                         const char *status)
{
    struct import *import = stryker->import;
    bool detected = text_in_list(DETECTED, '|', status), killed = text_equal(status, "Killed");
    struct ids killers = { 0 };
    if (detected)
        killers = tests_of(stryker, json_object_get(entry, "killedBy"), true);
    mutant->reached = tests_of(stryker, json_object_get(entry, "coveredBy"), false);
    mutant->unreached = text_equal(status, "NoCoverage");
    if (killed)
        weigh_bail(stryker, entry, killers.count);
    if (take_own_cells(stryker, mutant, entry))
        return;
    if (text_in_list(DROPPED, '|', status)) {
        mutant_reject(mutant, arena_printf(import->matrix->arena, "Stryker marks it %s", status));
    } else if (text_in_list(UNFINISHED, '|', status) || (detected && !killers.count)) {
        import_leave_open(import, mutant, detected);
    } else {
        for (size_t i = 0; i < killers.count; i++)
            import_cell(import, mutant, killers.items[i], killed ? OUTCOME_FAIL : OUTCOME_TIMEOUT);
        for (size_t i = 0; i < mutant->reached.count; i++)
            if (!ids_contain(killers, mutant->reached.items[i]))
                import_cell(import, mutant, mutant->reached.items[i], OUTCOME_PASS);
    }
}

static bool add_mutant(struct stryker *stryker, uint32_t file, const struct line_index *lines,
                       const json_t *entry, struct error *err)
{
    struct arena *arena = stryker->import->matrix->arena;
    const char *id = id_text(stryker, json_object_get(entry, "id"));
    const char *status = member(entry, "status"), *text = member(entry, "replacement");
    if (!id || !status)
        return FAIL(err, ERROR_INPUT, "a mutant has no id or no status");
    if (!text_in_list(DETECTED "|" UNFINISHED "|" DROPPED "|Survived|NoCoverage", '|', status))
        return FAIL(err, ERROR_INPUT, "mutant '%.60s' has the unknown status '%.60s'", id, status);
    struct mutant *mutant = import_new_mutant(stryker->import, id);
    mutant->class = mutant->operator = arena_strdup(arena, member(entry, "mutatorName"));
    struct position start = position_of(entry, "start");
    struct edit edit = { .file = file,
                         .line = start.line,
                         .start = position_offset(lines, start),
                         .end = position_offset(lines, position_of(entry, "end")),
                         .text = { arena_strdup(arena, text ? text : ""),
                                   text ? strlen(text) : 0 } };
    edit.end = edit.end < edit.start ? edit.start : edit.end;
    if (file != NOT_FOUND)
        LIST_PUSH(arena, &mutant->edits, edit);
    take_results(stryker, mutant, entry, status);
    return true;
}

static bool add_file(struct stryker *stryker, const char *path, const json_t *entry,
                     struct error *err)
{
    struct matrix *matrix = stryker->import->matrix;
    const json_t *mutants = json_object_get(entry, "mutants");
    const json_t *source = json_object_get(entry, "source");
    struct bytes content = { .size = json_string_length(source) };
    uint32_t file = text_equal(path, STRYKER_NO_FILE) ? NOT_FOUND : matrix_add_file(matrix, path);
    if (content.size && file != NOT_FOUND) {
        content.data = arena_copy(matrix->arena, json_string_value(source), content.size);
        matrix->files.items[file].content = content;
    }
    struct line_index lines =
        line_index_new(stryker->arena, content.data ? content : (struct bytes){ 0 });
    bool ok = json_is_array(mutants) || FAIL(err, ERROR_INPUT, "it has no list of mutants");
    for (size_t i = 0; ok && i < json_array_size(mutants); i++)
        ok = add_mutant(stryker, file, &lines, json_array_get(mutants, i), err);
    return ok || FAIL_WRAP(err, "%s: in '%.200s'", stryker->import->path, path);
}

static bool check_full(const struct stryker *stryker, const json_t *root, struct error *err)
{
    const struct import *import = stryker->import;
    const json_t *full = json_object_get(json_object_get(root, "config"), "disableBail");
    size_t mutants = import->matrix->mutants.count;
    if (mutants && !import->matrix->tests.count) {
        error_set(err, ERROR_INPUT, "'%s' has %zu mutant%s, but names no test and no killer",
                  import->path, mutants, text_plural(mutants));
        return FAIL_HINT(err, "run Stryker again with disableBail and coverageAnalysis 'perTest'");
    }
    bool bailed = json_is_false(full) || stryker->stopped_early;
    if (json_is_true(full) || !(bailed || (stryker->may_have_stopped && !stryker->several_killers)))
        return true;
    error_set(err, ERROR_INPUT,
              "'%s' %s only the first killer of each mutant, so good tests would look useless",
              import->path, bailed ? "records" : "seems to record");
    return FAIL_HINT(err, "run Stryker again with disableBail%s",
                     bailed ? "" : "; if it was on, add \"config\": {\"disableBail\": true}");
}

static bool take_report(struct stryker *stryker, const json_t *root, struct error *err)
{
    json_t *files = json_object_get(root, "files"), *entry;
    const char *path;
    if (!json_is_object(files)) {
        error_set(err, ERROR_INPUT, "%s:1: it is not a Stryker report: it has no 'files'",
                  stryker->import->path);
        return FAIL_HINT(err, "give the mutation.json of Stryker's json reporter");
    }
    json_object_foreach(json_object_get(root, "testFiles"), path, entry)
    {
        const json_t *tests = json_object_get(entry, "tests");
        for (size_t i = 0; i < json_array_size(tests); i++)
            add_test(stryker, path, json_array_get(tests, i));
    }
    json_object_foreach(files, path, entry)
    {
        if (!add_file(stryker, path, entry, err))
            return false;
    }
    return check_full(stryker, root, err);
}

bool stryker_read(struct import *import, struct error *err)
{
    struct stryker stryker = { .import = import, .arena = arena_new() };
    json_t *root;
    bool ok =
        json_file_read(import->path, LIMIT_MIB, &root, err) && take_report(&stryker, root, err);
    json_decref(root);
    arena_free(stryker.arena);
    return ok;
}
