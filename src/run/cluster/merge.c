#include "run/cluster/merge.h"

#include <math.h>

#include "base/file.h"
#include "model/stability.h"
#include "reuse/environment_key.h"
#include "store/cache.h"

/* From a shard's places to the whole matrix's. */
struct crossing {
    struct matrix *whole;
    const struct matrix *part;
    uint32_t *files, *lines, *tests;
};

static const char *line_key(struct arena *arena, struct line line)
{
    return arena_printf(arena, "%u:%u", line.file, line.number);
}

static void unite(struct arena *arena, struct ids *list, struct ids more, const uint32_t *places)
{
    struct ids had = *list;
    for (size_t i = 0; i < more.count; i++)
        if (!ids_contain(had, places[more.items[i]]))
            LIST_PUSH(arena, list, places[more.items[i]]);
    if (list->count > had.count)
        ids_sort(list);
}

static void add_loading(struct arena *arena, struct line *line, struct line other,
                        const uint32_t *files)
{
    if (!other.at_load || (line->at_load && !line->loaders.count))
        return;
    line->at_load = true;
    line->loaders.count = other.loaders.count ? line->loaders.count : 0;
    unite(arena, &line->loaders, other.loaders, files);
}

static struct crossing cross(struct arena *scratch, struct matrix *whole, const struct matrix *part)
{
    struct crossing to = { whole, part, ARENA_ARRAY(scratch, uint32_t, part->files.count),
                           ARENA_ARRAY(scratch, uint32_t, part->lines.count),
                           ARENA_ARRAY(scratch, uint32_t, part->tests.count) };
    for (size_t f = 0; f < part->files.count; f++) {
        to.files[f] = matrix_add_file(whole, part->files.items[f].path);
        if (!whole->files.items[to.files[f]].hash)
            whole->files.items[to.files[f]] = part->files.items[f];
    }
    struct map lines = { 0 };
    for (uint32_t i = 0; i < whole->lines.count; i++)
        map_put(scratch, &lines, line_key(scratch, whole->lines.items[i]), i);
    for (size_t i = 0; i < part->lines.count; i++) {
        struct line line = { .file = to.files[part->lines.items[i].file],
                             .number = part->lines.items[i].number };
        to.lines[i] = map_get(&lines, line_key(scratch, line));
        if (to.lines[i] == NOT_FOUND) {
            to.lines[i] = (uint32_t)whole->lines.count;
            LIST_PUSH(whole->arena, &whole->lines, line);
        }
        add_loading(whole->arena, &whole->lines.items[to.lines[i]], part->lines.items[i], to.files);
    }
    for (size_t t = 0; t < part->tests.count; t++)
        to.tests[t] = matrix_add_test(whole, part->tests.items[t].id);
    return to;
}

static void renumber(struct ids *list, const uint32_t *places)
{
    for (size_t i = 0; i < list->count; i++)
        list->items[i] = places[list->items[i]];
    ids_sort(list);
}

static void add_tally(struct tally *sum, struct tally more)
{
    *sum = (struct tally){ sum->passed + more.passed, sum->failed + more.failed,
                           sum->skipped + more.skipped };
}

/* Each shard knows only its part of a test's own mutants, and may have none of them. What the
 * corpus left out shows in all shards alike. */
static enum own_mutants join_own(enum own_mutants a, enum own_mutants b)
{
    static const int weights[OWN_COUNT] = {
        [OWN_LEFT_OUT] = 0,  [OWN_ONLY_TEST_CODE] = 1, [OWN_NONE] = 2,   [OWN_MET] = 3,
        [OWN_UNMUTATED] = 4, [OWN_PENDING] = 5,        [OWN_UNTOLD] = 6,
    };
    return weights[a] > weights[b] ? a : b;
}

/* Returns the tests that did not run on the part's mutants. */
static struct ids add_tests(struct arena *scratch, const struct crossing *to)
{
    bool alike = text_equal(to->whole->run.machine, to->part->run.machine);
    struct ids unsound = { 0 };
    for (size_t t = 0; t < to->part->tests.count; t++) {
        const struct test *other = &to->part->tests.items[t];
        struct test *test = &to->whole->tests.items[to->tests[t]];
        /* Where reach comes from the mutants' sites, each shard knows only a part of it. */
        unite(to->whole->arena, &test->lines, other->lines, to->lines);
        unite(to->whole->arena, &test->files, other->files, to->files);
        unite(to->whole->arena, &test->used, other->used, to->files);
        test->rough |= other->rough;
        test->shifts |= other->shifts;
        test->own = join_own(test->own, other->own);
        test->drawn += other->drawn;
        test->drawn_kills += other->drawn_kills;
        if (test_is_sound(other))
            continue;
        LIST_PUSH(scratch, &unsound, to->tests[t]);
        if (alike && test_is_sound(test)) {
            add_tally(&test->alone, other->alone);
            add_tally(&test->suite, other->suite);
            test->clean_outcome = other->clean_outcome;
            test->clean_detail = other->clean_detail;
        }
    }
    return unsound;
}

static void add_mutant(const struct crossing *to, struct mutant mutant, struct ids unsound)
{
    struct row *row = &mutant.row;
    for (size_t i = 0; i < mutant.edits.count; i++)
        mutant.edits.items[i].file = to->files[mutant.edits.items[i].file];
    renumber(&mutant.reached, to->tests);
    renumber(&row->passed, to->tests);
    for (size_t i = 0; i < row->cells.count; i++)
        row->cells.items[i].test = to->tests[row->cells.items[i].test];
    row_sort(row);
    for (size_t i = 0; row->complete && i < unsound.count; i++)
        row_set(to->whole->arena, row, unsound.items[i], OUTCOME_UNKNOWN, false);
    LIST_PUSH(to->whole->arena, &to->whole->mutants, mutant);
}

static void add_facts(struct run_facts *sum, const struct run_facts *part)
{
    sum->measured += part->measured;
    sum->reused += part->reused;
    sum->audited += part->audited;
    sum->audit_disagreed += part->audit_disagreed;
    sum->wall_ms = fmax(sum->wall_ms, part->wall_ms);
    sum->finished &= part->finished;
    if (sum->inputs.environment != part->inputs.environment)
        sum->inputs.environment = 0;
}

/* One run would not have put an unsound test to any mutant. */
static void drop_unsound(struct arena *scratch, struct matrix *matrix)
{
    struct ids unsound = { 0 };
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (!test_is_sound(&matrix->tests.items[t]))
            LIST_PUSH(scratch, &unsound, t);
    for (size_t m = 0; m < matrix->mutants.count; m++)
        for (size_t i = 0; i < unsound.count; i++)
            row_set(matrix->arena, &matrix->mutants.items[m].row, unsound.items[i],
                    OUTCOME_UNREACHED, false);
}

static int compare_ordinals(const void *a, const void *b)
{
    return COMPARE(((const struct mutant *)a)->ordinal, ((const struct mutant *)b)->ordinal);
}

/* The first shard that got through its clean repeats. */
static const struct shard *leading_shard(const struct shard *shards, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (shards[i].matrix->tests.count && shards[i].matrix->tests.items->inputs)
            return &shards[i];
    return shards;
}

struct matrix *merge_matrices(const struct shard *shards, size_t count)
{
    struct matrix *whole = leading_shard(shards, count)->matrix;
    struct arena *scratch = arena_new();
    for (size_t i = 0; i < count; i++) {
        const struct matrix *part = shards[i].matrix;
        if (part == whole)
            continue;
        struct crossing to = cross(scratch, whole, part);
        struct ids unsound = add_tests(scratch, &to);
        for (size_t m = 0; m < part->mutants.count; m++)
            add_mutant(&to, part->mutants.items[m], unsound);
        add_facts(&whole->run, &part->run);
        arena_reset(scratch);
    }
    drop_unsound(scratch, whole);
    sort_items(whole->mutants.items, whole->mutants.count, sizeof(struct mutant), compare_ordinals);
    matrix_keep_mutants(whole, ids_up_to(scratch, whole->mutants.count));
    whole->run.shard = whole->run.shards = 0;
    arena_free(scratch);
    return whole;
}

static void tell_differences(struct arena *arena, const struct shard *shards, size_t count,
                             struct progress *progress)
{
    const struct run_facts *lead = &leading_shard(shards, count)->matrix->run;
    struct strings told = { 0 };
    for (size_t i = 0; i < count; i++) {
        const struct run_facts *run = &shards[i].matrix->run;
        const char *changed = environment_key_compare(arena, &lead->inputs, &run->inputs);
        if (!text_equal(run->machine, lead->machine) && !strings_contain(told, run->machine))
            progress_warn(progress,
                          "shard %u ran on other hardware (%s); stability and cost are only from "
                          "shard %u (%s)",
                          run->shard, run->machine, lead->shard, lead->machine);
        if (*changed && !strings_contain(told, changed))
            progress_warn(progress, "shards %u and %u ran in different environments: %s",
                          lead->shard, run->shard, changed);
        if (!run->finished)
            progress_warn(progress, "shard %u/%u stopped early, so the matrix is partial",
                          run->shard, run->shards);
        strings_add(arena, &told, changed, run->machine, NULL);
    }
}

bool merge_load(struct arena *arena, struct strings paths, struct progress *progress,
                struct matrix **matrix, struct error *err)
{
    struct shard *shards = ARENA_ARRAY(arena, struct shard, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        shards[i].path = paths.items[i];
        if (!file_exists(paths.items[i]))
            error_set(err, ERROR_INPUT, "the shard '%s' does not exist", paths.items[i]);
        else if (store_load(arena, paths.items[i], &shards[i].matrix, err))
            continue;
        return FAIL_HINT(err, MERGE_HINT);
    }
    if (!merge_check(arena, shards, paths.count, err))
        return false;
    tell_differences(arena, shards, paths.count, progress);
    *matrix = merge_matrices(shards, paths.count);
    return true;
}

bool merge_save(struct store *store, const char *own_path, const struct matrix *matrix,
                struct strings paths, struct error *err)
{
    struct arena *arena = arena_new();
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = text_equal(path_real(arena, paths.items[i]), path_real(arena, own_path)) ||
             cache_adopt(store, paths.items[i], err);
    arena_free(arena);
    return ok && store_save(store, matrix, err) && cache_prune(store, err);
}
