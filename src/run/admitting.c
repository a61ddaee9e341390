#include "run/admitting.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "reuse/changed_definitions.h"
#include "reuse/changed_tests.h"
#include "reuse/line_moves.h"

/* In runs of the suite: what all may take, with and without a background. Both leave room, since a
 * measured suite is slower than a plain one, and the report takes time too. */
#define NARROW_SUITE_TIMES 0.6
#define WHOLE_SUITE_TIMES 1.9
/* The files of older tests may take this share of the suite's time. */
#define OLDER_TESTS_SHARE 0.04
/* Within this, a small project gets its whole matrix. */
#define LEAST_BUDGET_MS 10000

/* A test whose file is not known counts as a file of its own. */
struct test_file {
    const char *key; /* its path, or that test's id */
    double ms;
    size_t reaching; /* its tests that ran a changed function or read changed data */
    bool is_loaded;
};

struct narrowing {
    struct arena *arena;
    const struct matrix *matrix, *background;
    struct code_files *code;
    struct line_moves *moves;
    LIST_OF(struct test_file) files;
    struct map places;      /* in `files` */
    struct map changed;     /* functions, by function_key */
    const char **functions; /* of each line of the background; may be NULL */
};

static const char *function_key(struct arena *arena, const char *path, const char *function)
{
    return function ? arena_printf(arena, "%s::%s", path, function) : NULL;
}

static const char *function_of_mutant(struct narrowing *narrowing, const struct mutant *mutant)
{
    const struct edit *edit = mutant->edits.items;
    const struct function_digest *function =
        edit && edit->unit_end
            ? digest_function_at(&code_files_get(narrowing->code, edit->file)->digest, edit->line)
            : NULL;
    return function ? function_key(narrowing->arena,
                                   narrowing->matrix->files.items[edit->file].path, function->name)
                    : NULL;
}

/* Only changed files are parsed for this. */
static void find_changed(struct narrowing *narrowing, const struct changes *changes)
{
    const struct matrix *background = narrowing->background;
    for (size_t c = 0; c < changes->files.count; c++) {
        const struct file_change *change = &changes->files.items[c];
        uint32_t f = map_get(&narrowing->matrix->file_paths, change->path);
        const struct digest *digest =
            f == NOT_FOUND ? NULL : &code_files_get(narrowing->code, f)->digest;
        for (size_t i = 0; digest && i < digest->functions.count; i++) {
            const struct function_digest *function = &digest->functions.items[i];
            if (change_touches(change, function->first_line, function->last_line))
                map_put(narrowing->arena, &narrowing->changed,
                        function_key(narrowing->arena, change->path, function->name), 0);
        }
    }
    for (size_t i = 0; i < background->lines.count; i++) {
        struct line line = background->lines.items[i];
        const char *path = background->files.items[line.file].path;
        if (changes_find(changes, path))
            narrowing->functions[i] =
                function_key(narrowing->arena, path,
                             line_moves_function(narrowing->moves, line.file, line.number));
    }
}

static bool reaches_change(const struct narrowing *narrowing, const struct changes *changes,
                           const struct test *test)
{
    for (size_t i = 0; i < test->lines.count; i++) {
        const char *function = narrowing->functions[test->lines.items[i]];
        if (function && map_get(&narrowing->changed, function) != NOT_FOUND)
            return true;
    }
    for (size_t i = 0; i < test->used.count; i++)
        if (changes_find(changes, narrowing->background->files.items[test->used.items[i]].path))
            return true;
    return false;
}

static int compare_files(const void *left, const void *right)
{
    const struct test_file *a = left, *b = right;
    double worth_a = (double)a->reaching / a->ms, worth_b = (double)b->reaching / b->ms;
    return worth_a != worth_b ? COMPARE(worth_b, worth_a) : COMPARE(a->ms, b->ms);
}

static const char *file_key(const struct test *test)
{
    return test->file ? test->file : test->id;
}

static struct test_file *file_of(const struct narrowing *narrowing, const struct test *test)
{
    return &narrowing->files.items[map_get(&narrowing->places, file_key(test))];
}

/* The time of the tests, and of the links that a run of them needs. */
static double suite_cost_ms(const struct runner *runner, const struct matrix *matrix)
{
    struct arena *arena = arena_new();
    struct strings folders = { 0 };
    for (size_t t = 0; t < matrix->tests.count; t++)
        LIST_PUSH(arena, &folders, path_folder(arena, file_key(&matrix->tests.items[t])));
    strings_sort(&folders);
    arena_free(arena);
    return matrix->run.suite_ms + runner->folder_ms * (double)folders.count;
}

bool admitting_may_narrow(const struct runner *runner, const struct matrix *stored)
{
    return runner->may_skip && !stored->run.bench && stored->lines.count &&
           suite_cost_ms(runner, stored) >= SLOW_SUITE_MS;
}

static void list_files(struct narrowing *narrowing, const struct changes *changes)
{
    const struct matrix *background = narrowing->background;
    struct changed_definitions *definitions = changed_definitions_find(narrowing->code, changes);
    for (size_t t = 0; t < background->tests.count; t++) {
        const struct test *test = &background->tests.items[t];
        if (map_get(&narrowing->places, file_key(test)) == NOT_FOUND) {
            map_put(narrowing->arena, &narrowing->places, file_key(test),
                    (uint32_t)narrowing->files.count);
            LIST_PUSH(narrowing->arena, &narrowing->files,
                      (struct test_file){ .key = file_key(test), .ms = 1 });
        }
        struct test_file *file = file_of(narrowing, test);
        file->ms += fmax(0, test->cost_ms);
        file->reaching += reaches_change(narrowing, changes, test);
        file->is_loaded = test->file ? changed_definitions_concern(definitions, test->file)
                                     : changed_definitions_edit(definitions, test);
    }
    sort_items(narrowing->files.items, narrowing->files.count, sizeof(struct test_file),
               compare_files);
    for (uint32_t i = 0; i < narrowing->files.count; i++)
        map_put(narrowing->arena, &narrowing->places, narrowing->files.items[i].key, i);
}

/* Adds older files to those that the change concerns. A further folder is linked twice, for the
 * clean build and for the switched one. */
static void choose_files(struct narrowing *narrowing, const struct runner *runner)
{
    struct arena *arena = narrowing->arena;
    struct map linked = { 0 };
    for (size_t i = 0; i < narrowing->files.count; i++)
        if (narrowing->files.items[i].is_loaded)
            map_put(arena, &linked, path_folder(arena, narrowing->files.items[i].key), 0);
    double left_ms = OLDER_TESTS_SHARE * suite_cost_ms(runner, narrowing->background);
    for (size_t i = 0; i < narrowing->files.count; i++) {
        struct test_file *file = &narrowing->files.items[i];
        const char *folder = path_folder(arena, file->key);
        double ms = file->ms + (map_get(&linked, folder) == NOT_FOUND) * 2 * runner->folder_ms;
        /* A run needs some test. */
        if (file->is_loaded || (linked.count && (!file->reaching || (i && ms > left_ms))))
            continue;
        file->is_loaded = true;
        left_ms -= ms;
        map_put(arena, &linked, folder, 0);
    }
}

static struct skipped list_skipped(const struct narrowing *narrowing)
{
    struct arena *arena = narrowing->matrix->arena;
    struct skipped skipped = { 0 };
    for (size_t t = 0; t < narrowing->background->tests.count; t++) {
        const struct test *test = &narrowing->background->tests.items[t];
        if (file_of(narrowing, test)->is_loaded)
            continue;
        strings_add(arena, &skipped.files, test->file, NULL);
        LIST_PUSH(arena, &skipped.tests, test->id);
        map_put(arena, &skipped.ids, test->id, 0);
    }
    strings_sort(&skipped.files);
    return skipped;
}

/* A line of a file that the change leaves alone is taken to be where it was. */
static void mark_reached_elsewhere(struct narrowing *narrowing, const struct changes *changes,
                                   struct bitset mutants)
{
    const struct matrix *matrix = narrowing->matrix, *background = narrowing->background;
    struct bitset lines = bitset_new(narrowing->arena, background->lines.count);
    struct bitset ids = bitset_new(narrowing->arena, background->tests.count);
    struct map functions = { 0 }, known = { 0 };
    bool any_changed = false;
    for (size_t t = 0; t < background->tests.count; t++) {
        const struct test *test = &background->tests.items[t];
        if (file_of(narrowing, test)->is_loaded)
            continue;
        bitset_add(ids, t);
        bitset_add_all(lines, test->lines);
    }
    for (size_t i = 0; i < background->lines.count; i++) {
        const char *function = narrowing->functions[i];
        if (function)
            map_put(narrowing->arena, bitset_has(lines, i) ? &functions : &known, function, 0);
        any_changed |=
            function && bitset_has(lines, i) && map_get(&narrowing->changed, function) != NOT_FOUND;
    }
    bool any_skipped = bitset_ids(narrowing->arena, ids).count > 0;
    for (size_t m = 0; any_skipped && m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        const struct edit *edit = mutant->edits.items;
        uint32_t before = map_get(&background->mutant_ids, mutant->id);
        bool elsewhere = mutant->origin != ORIGIN_GENERATED || !edit->unit_end;
        if (!elsewhere && changes_find(changes, matrix->files.items[edit->file].path)) {
            const char *function = function_of_mutant(narrowing, mutant);
            elsewhere = !function || map_get(&functions, function) != NOT_FOUND ||
                        (any_changed && map_get(&known, function) == NOT_FOUND);
        } else if (!elsewhere) {
            elsewhere = before == NOT_FOUND;
            struct ids reached =
                elsewhere ? (struct ids){ 0 } : background->mutants.items[before].reached;
            for (size_t i = 0; i < reached.count && !elsewhere; i++)
                elsewhere = bitset_has(ids, reached.items[i]);
        }
        if (elsewhere)
            bitset_add(mutants, m);
    }
}

void admitting_narrow(struct admitting *admitting, const struct runner *runner,
                      const struct reuse_scope *scope)
{
    const struct matrix *matrix = scope->matrix, *background = admitting->background;
    struct admission_goal *goal = &admitting->goal;
    *goal = (struct admission_goal){
        .runs = admitting->runs,
        .changed = bitset_new(matrix->arena, matrix->mutants.count),
        .reached_elsewhere = bitset_new(matrix->arena, matrix->mutants.count),
        .is_whole_suite = !background,
        .has_stored_ranking = admitting->has_stored_ranking,
    };
    for (size_t m = 0; m < matrix->mutants.count; m++)
        if (changes_touch_mutant(admitting->changes, matrix, &matrix->mutants.items[m]))
            bitset_add(goal->changed, m);
    if (!background)
        return;
    struct arena *arena = arena_new();
    struct narrowing narrowing = {
        .arena = arena,
        .matrix = matrix,
        .background = background,
        .code = code_files_open(matrix, scope->project->root, scope->languages),
        .functions = ARENA_ARRAY(arena, const char *, background->lines.count),
    };
    narrowing.moves = line_moves_new(narrowing.code, background);
    find_changed(&narrowing, admitting->changes);
    list_files(&narrowing, admitting->changes);
    choose_files(&narrowing, runner);
    mark_reached_elsewhere(&narrowing, admitting->changes, goal->reached_elsewhere);
    admitting->skipped = list_skipped(&narrowing);
    code_files_close(narrowing.code);
    arena_free(arena);
}

bool admitting_aim(struct admitting *admitting, const struct reuse_scope *scope, double suite_ms,
                   double spent_ms, double limit_ms, struct error *err)
{
    struct arena *arena = scope->matrix->arena;
    struct admission_goal *goal = &admitting->goal;
    struct ids edited;
    double began_ms = clock_ms();
    if (!admitting->find_added(admitting->context, scope->matrix, suite_ms, &goal->added, err) ||
        !changed_tests_edited(admitting->changes, scope, &edited, err))
        return false;
    goal->judged = ids_copy(arena, goal->added);
    for (size_t i = 0; i < edited.count; i++)
        if (!ids_contain(goal->added, edited.items[i])) {
            LIST_PUSH(arena, &admitting->edited, edited.items[i]);
            ids_insert(arena, &goal->judged, edited.items[i]);
        }
    double all_ms = limit_ms                ? limit_ms
                    : admitting->background ? NARROW_SUITE_TIMES * suite_ms
                                            : fmax(LEAST_BUDGET_MS, WHOLE_SUITE_TIMES * suite_ms);
    goal->budget_ms = fmax(0, all_ms - spent_ms - (clock_ms() - began_ms));
    return true;
}
