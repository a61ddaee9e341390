#include "reuse/stored_cells.h"

#include <stdlib.h>

#include "model/stability.h"
#include "reuse/cache_key.h"
#include "reuse/strays.h"
#include "reuse/test_key.h"
#include "store/cache.h"

/* From the indexes of an earlier run's tests to today's, or NOT_FOUND. */
struct translation {
    uint64_t roster;
    struct ids tests;
    struct bitset names_changed; /* the earlier tests that can name a function which has changed */
};

struct signed_test {
    uint64_t key;
    uint32_t test;
};

struct stored_cells {
    struct store *store;
    struct reuse_scope scope;
    struct matrix *matrix;
    const uint64_t *row_keys;
    uint64_t identity, roster, declarations;
    bool fresh, exact;
    struct bitset stored;              /* the mutants that have a row under the present keys */
    LIST_OF(struct signed_test) tests; /* the sound ones, by key */
    LIST_OF(struct translation) translations;
    struct test_needs *needs; /* for each test; all zero until `exact` */
    struct strays *strays;    /* for each mutant */
    uint64_t **stray_keys;    /* for each function of each file; 0 until it is asked for */
    struct map stray_places;  /* from each of those, as text, to its place in the next */
    struct keys stray_bodies; /* the keys that their functions have among a test's needs */
    struct keys functions;    /* all of today's, once a stray has asked */
};

struct stored_cells *stored_cells_new(struct store *store, struct reuse_scope scope,
                                      const uint64_t *row_keys, uint64_t identity, bool fresh)
{
    struct arena *arena = scope.matrix->arena;
    struct stored_cells *cells = ARENA_NEW(arena, struct stored_cells);
    *cells = (struct stored_cells){
        .store = store,
        .scope = scope,
        .matrix = scope.matrix,
        .row_keys = row_keys,
        .declarations = cache_key_of_declarations(&scope),
        .identity = identity,
        .fresh = fresh,
        .needs = ARENA_ARRAY(arena, struct test_needs, scope.matrix->tests.count),
        .strays = ARENA_ARRAY(arena, struct strays, scope.matrix->mutants.count),
        .stray_keys = ARENA_ARRAY(arena, uint64_t *, scope.matrix->files.count),
        .stored = bitset_new(arena, scope.matrix->mutants.count)
    };
    return cells;
}

static int compare_keys(const void *a, const void *b)
{
    return COMPARE(((const struct signed_test *)a)->key, ((const struct signed_test *)b)->key);
}

static bool sign_tests(struct stored_cells *cells, struct error *err)
{
    struct matrix *matrix = cells->matrix;
    struct test_keys *keys = ARENA_ARRAY(matrix->arena, struct test_keys, matrix->tests.count);
    if (cells->exact)
        cells->needs = test_keys_set(matrix->arena, &cells->scope);
    cells->tests.count = cells->translations.count = 0;
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        struct test *test = &matrix->tests.items[t];
        test->inputs = cells->exact ? test->inputs : hash_text(test->id, cells->identity);
        uint64_t key = cells->exact ? cells->needs[t].key : test->inputs;
        keys[t] = (struct test_keys){ key, cells->needs[t].code.named };
        if (test_is_sound(test))
            LIST_PUSH(matrix->arena, &cells->tests, (struct signed_test){ key, t });
    }
    sort_items(cells->tests.items, cells->tests.count, sizeof(struct signed_test), compare_keys);
    return cache_save_roster(cells->store, keys, matrix->tests.count,
                             cells->exact ? matrix->run.inputs.code : cells->identity,
                             &cells->roster, err);
}

static bool translate(struct arena *scratch, struct stored_cells *cells, uint64_t roster,
                      struct translation *translation, struct error *err)
{
    for (size_t i = 0; i < cells->translations.count; i++)
        if (cells->translations.items[i].roster == roster) {
            *translation = cells->translations.items[i];
            return true;
        }
    const struct test_keys *keys;
    size_t count;
    if (!cache_find_roster(scratch, cells->store, roster, &keys, &count, err))
        return false;
    struct arena *arena = cells->matrix->arena;
    *translation =
        (struct translation){ roster, ids_up_to(arena, count), bitset_new(arena, count) };
    for (size_t t = 0; t < count; t++) {
        const struct signed_test *found =
            cells->tests.count
                ? bsearch(&(struct signed_test){ keys[t].cells, 0 }, cells->tests.items,
                          cells->tests.count, sizeof *found, compare_keys)
                : NULL;
        translation->tests.items[t] = found ? found->test : NOT_FOUND;
        if (found && keys[t].named != cells->needs[found->test].code.named)
            bitset_add(translation->names_changed, t);
    }
    LIST_PUSH(arena, &cells->translations, *translation);
    return true;
}

static const char *key_text(struct arena *arena, uint64_t key)
{
    return arena_printf(arena, "%llx", (unsigned long long)key);
}

static uint64_t stray_key(struct stored_cells *cells, uint32_t f, uint32_t function)
{
    struct code_files *files = cells->scope.code;
    if (!cells->stray_keys[f])
        cells->stray_keys[f] =
            ARENA_ARRAY(cells->matrix->arena, uint64_t, code_files_get(files, f)->keys.count);
    uint64_t *key = &cells->stray_keys[f][function];
    if (*key)
        return *key;
    struct arena *arena = cells->matrix->arena;
    *key = cache_key_of_function(files, f, function);
    map_put(arena, &cells->stray_places, key_text(arena, *key),
            (uint32_t)cells->stray_bodies.count);
    LIST_PUSH(arena, &cells->stray_bodies, code_files_get(files, f)->keys.items[function]);
    return *key;
}

static bool needs_anyway(const struct stored_cells *cells, uint32_t t, uint64_t function)
{
    return keys_contain(cells->needs[t].code.ran, function) ||
           keys_contain(cells->needs[t].code.loaded, function);
}

/* Until a test's needs are known, all that it enters looks like a stray. A stray's key has the
 * namesakes in all of the product, so one that is left in would cost its cell for nothing. */
static void drop_false_strays(struct arena *scratch, struct stored_cells *cells, uint32_t m)
{
    for (size_t i = 0; i < cells->strays[m].count; i++) {
        struct stray *stray = &cells->strays[m].items[i];
        uint32_t place = map_get(&cells->stray_places, key_text(scratch, stray->function));
        if (place == NOT_FOUND)
            continue;
        size_t kept = 0;
        for (size_t k = 0; k < stray->tests.count; k++)
            if (!needs_anyway(cells, stray->tests.items[k], cells->stray_bodies.items[place]))
                stray->tests.items[kept++] = stray->tests.items[k];
        stray->tests.count = kept;
    }
}

static bool is_unchanged(struct stored_cells *cells, uint64_t function)
{
    const struct matrix *matrix = cells->matrix;
    if (cells->functions.count)
        return keys_contain(cells->functions, function);
    for (uint32_t f = 0; f < matrix->files.count; f++) {
        if (!code_files_language(cells->scope.code, f))
            continue;
        for (uint32_t i = 0; i < code_files_get(cells->scope.code, f)->keys.count; i++)
            LIST_PUSH(matrix->arena, &cells->functions, stray_key(cells, f, i));
    }
    keys_sort(&cells->functions);
    return keys_contain(cells->functions, function);
}

/* The translation of a row's tests, less those whose runs entered changed code, or may have. */
static struct ids standing_tests(struct arena *scratch, struct stored_cells *cells,
                                 const struct row *old, struct strays strays,
                                 struct translation translation)
{
    struct ids tests = translation.tests, lost = { 0 };
    for (size_t i = 0; i < old->cells.count; i++) {
        struct cell cell = old->cells.items[i];
        if (cell.searched && cell.test < tests.count &&
            bitset_has(translation.names_changed, cell.test))
            LIST_PUSH(scratch, &lost, cell.test);
    }
    for (size_t i = 0; i < strays.count; i++) {
        struct stray stray = strays.items[i];
        bool watched = stray.function != STRAY_UNWATCHED;
        if (watched && (stray.function <= STRAY_ORDERED || is_unchanged(cells, stray.function)))
            continue;
        for (size_t k = 0; k < stray.tests.count; k++)
            if (stray.tests.items[k] < tests.count &&
                (watched || bitset_has(translation.names_changed, stray.tests.items[k])))
                LIST_PUSH(scratch, &lost, stray.tests.items[k]);
    }
    tests = lost.count ? ids_copy(scratch, tests) : tests;
    for (size_t i = 0; i < lost.count; i++)
        tests.items[lost.items[i]] = NOT_FOUND;
    return tests;
}

/* Today's index of an earlier test that has no result in the row yet, or NOT_FOUND. */
static uint32_t lacking(const struct row *row, struct ids tests, uint32_t earlier)
{
    uint32_t t = earlier < tests.count ? tests.items[earlier] : NOT_FOUND;
    return t == NOT_FOUND || row_has(row, t) ? NOT_FOUND : t;
}

static void add_cells(struct arena *arena, const struct row *old, struct ids tests, struct row *row)
{
    const struct row before = *row;
    for (size_t i = 0, t; i < old->passed.count; i++)
        if ((t = lacking(&before, tests, old->passed.items[i])) != NOT_FOUND)
            LIST_PUSH(arena, &row->passed, (uint32_t)t);
    for (size_t i = 0, t; i < old->timed_out.count; i++)
        if ((t = lacking(&before, tests, old->timed_out.items[i])) != NOT_FOUND)
            ids_insert(arena, &row->timed_out, (uint32_t)t);
    for (size_t i = 0; i < old->cells.count; i++) {
        struct cell cell = old->cells.items[i];
        uint32_t t = lacking(&before, tests, cell.test);
        cell.test = t;
        if (t != NOT_FOUND && !(old->cut && cell.outcome == OUTCOME_UNKNOWN))
            LIST_PUSH(arena, &row->cells, cell);
    }
    row_sort(row);
}

/* Whether a run in order may have made cells unknown, and one of its tests has changed since. */
static bool has_outdated_unknown(const struct row *old, struct strays strays, struct ids tests)
{
    bool has_unknown = false;
    for (size_t i = 0; i < old->cells.count; i++)
        has_unknown |= old->cells.items[i].outcome == OUTCOME_UNKNOWN;
    for (size_t i = 0; has_unknown && i < strays.count; i++)
        for (size_t k = 0;
             strays.items[i].function == STRAY_ORDERED && k < strays.items[i].tests.count; k++)
            if (lacking(&(struct row){ 0 }, tests, strays.items[i].tests.items[k]) == NOT_FOUND)
                return true;
    return false;
}

static void add_results(struct arena *scratch, struct stored_cells *cells, uint32_t m,
                        const struct cached_row *cached, struct translation translation)
{
    struct arena *arena = cells->matrix->arena;
    struct row *row = &cells->matrix->mutants.items[m].row;
    struct strays strays = strays_unpack(scratch, cached->strays);
    struct ids tests = standing_tests(scratch, cells, &cached->row, strays, translation);
    struct row old = cached->row;
    bool doubts_order = has_outdated_unknown(&old, strays, tests);
    old.cut |= doubts_order;
    for (size_t i = 0; i < strays.count; i++)
        for (size_t k = 0, t; k < strays.items[i].tests.count; k++) {
            uint64_t function = strays.items[i].function;
            if ((t = lacking(row, tests, strays.items[i].tests.items[k])) == NOT_FOUND)
                continue;
            if (function == STRAY_TIDY)
                ids_insert(arena, &row->tidy, (uint32_t)t);
            else if (function != STRAY_ORDERED)
                strays_add(arena, &cells->strays[m], function, (uint32_t)t);
            else if (!doubts_order)
                ids_insert(arena, &row->ordered, (uint32_t)t);
        }
    add_cells(arena, &old, tests, row);
}

static const char *keep_text(struct arena *arena, const char *text, const char *likely)
{
    return text_equal(text, likely) ? likely : arena_strdup(arena, text);
}

static uint64_t key_of(const struct stored_cells *cells, uint32_t m, bool exact)
{
    return cells->row_keys[m] + !exact;
}

/* Whether a generated mutant builds depends on no test, and on no other function's body. */
static uint64_t key_of_unviable(const struct stored_cells *cells, uint32_t m)
{
    return hash_bytes(&cells->declarations, sizeof cells->declarations, cells->row_keys[m]);
}

static bool take_row(struct arena *scratch, struct stored_cells *cells, uint32_t m,
                     struct error *err)
{
    struct matrix *matrix = cells->matrix;
    struct mutant *mutant = &matrix->mutants.items[m];
    struct cached_row cached;
    struct translation translation;
    if (cells->fresh)
        return cache_forget(cells->store, key_of(cells, m, false), err) &&
               cache_forget(cells->store, key_of(cells, m, true), err) &&
               cache_forget(cells->store, key_of_unviable(cells, m), err);
    if (!cache_find(scratch, cells->store, key_of(cells, m, cells->exact), &cached, err) ||
        (!cached.id && !cache_find(scratch, cells->store, key_of_unviable(cells, m), &cached, err)))
        return false;
    bool is_unviable = cached.rejection && mutant->origin == ORIGIN_GENERATED;
    /* Rough results of another state of the project do not even show that the mutant builds. */
    if (!cached.id ||
        (!is_unviable && (cached.rejection || !cells->exact) && cached.roster != cells->roster))
        return true;
    if (!translate(scratch, cells, cached.roster, &translation, err))
        return false;
    if (cached.rejection)
        mutant_reject(mutant, arena_strdup(matrix->arena, cached.reason));
    struct row *row = &mutant->row;
    if (!bitset_has(cells->stored, m)) {
        row->reused = true;
        row->engine = keep_text(matrix->arena, cached.row.engine, matrix->run.engine);
        row->machine = keep_text(matrix->arena, cached.row.machine, matrix->run.machine);
    }
    row->isolation = cached.row.isolation > row->isolation ? cached.row.isolation : row->isolation;
    add_results(scratch, cells, m, &cached, translation);
    bitset_add(cells->stored, m);
    return true;
}

static bool take_rows(struct stored_cells *cells, struct error *err)
{
    struct arena *scratch = arena_new();
    bool ok = sign_tests(cells, err);
    for (uint32_t m = 0; ok && m < cells->matrix->mutants.count; m++) {
        ok = cells->matrix->mutants.items[m].rejection || take_row(scratch, cells, m, err);
        if (ok && cells->exact && bitset_has(cells->stored, m))
            ok = cache_forget(cells->store, key_of(cells, m, false), err) &&
                 stored_cells_save(cells, m, err);
        arena_reset(scratch);
    }
    arena_free(scratch);
    return ok;
}

bool stored_cells_take(struct stored_cells *cells, bool exact, struct error *err)
{
    bool ok = store_begin(cells->store, err) && (cells->roster || take_rows(cells, err));
    cells->exact = exact;
    return store_end(cells->store, ok && (!exact || take_rows(cells, err)), err);
}

void stored_cells_note_run(struct stored_cells *cells, uint32_t m, uint32_t t,
                           const struct ids *entered)
{
    struct arena *arena = cells->matrix->arena;
    if (cells->scope.can.watches && !entered)
        strays_add(arena, &cells->strays[m], STRAY_UNWATCHED, t);
    for (size_t i = 0; entered && i + 1 < entered->count; i += 2) {
        if (entered->items[i] >= cells->matrix->files.count)
            continue;
        const struct code_file *file = code_files_get(cells->scope.code, entered->items[i]);
        uint32_t place = digest_function_around(&file->digest, entered->items[i + 1]);
        if (place == NOT_FOUND || file->is_test_code)
            continue;
        if (!needs_anyway(cells, t, file->keys.items[place]))
            strays_add(arena, &cells->strays[m], stray_key(cells, entered->items[i], place), t);
    }
}

bool stored_cells_save(struct stored_cells *cells, uint32_t m, struct error *err)
{
    const struct mutant *mutant = &cells->matrix->mutants.items[m];
    uint64_t key = key_of(cells, m, cells->exact);
    bitset_add(cells->stored, m);
    if (mutant->rejection && mutant->origin == ORIGIN_GENERATED)
        return cache_forget(cells->store, key, err) &&
               cache_save(cells->store, key_of_unviable(cells, m), cells->roster, mutant,
                          (struct ids){ 0 }, err);
    struct arena *scratch = arena_new();
    drop_false_strays(scratch, cells, m);
    struct strays strays = { 0 };
    for (size_t i = 0; i < cells->strays[m].count; i++)
        LIST_PUSH(scratch, &strays, cells->strays[m].items[i]);
    LIST_PUSH(scratch, &strays, (struct stray){ STRAY_TIDY, mutant->row.tidy });
    LIST_PUSH(scratch, &strays, (struct stray){ STRAY_ORDERED, mutant->row.ordered });
    bool ok =
        cache_save(cells->store, key, cells->roster, mutant, strays_pack(scratch, strays), err);
    arena_free(scratch);
    return ok;
}
