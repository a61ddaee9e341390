/* The checks of merge.h. */
#include "reuse/dependencies.h"
#include "reuse/environment_key.h"
#include "run/cluster/merge.h"
#include "syntax/language.h"

enum { LISTED_SHARDS = 10 };

static int compare_shards(const void *a, const void *b)
{
    return COMPARE(((const struct shard *)a)->matrix->run.shard,
                   ((const struct shard *)b)->matrix->run.shard);
}

static struct bitset used_files(struct arena *arena, const struct matrix *matrix, bool *known)
{
    struct bitset used = bitset_new(arena, matrix->files.count);
    for (size_t t = 0; t < matrix->tests.count; t++) {
        bitset_add_all(used, matrix->tests.items[t].files);
        *known &= matrix->tests.items[t].files_known;
    }
    return used;
}

/* A file of `a` that matters and is not the same in `b`, or NULL. Logs and reports, which jobs
 * leave in their checkouts, do not matter. */
static const char *differing_file(struct arena *arena, const struct matrix *a,
                                  const struct matrix *b)
{
    bool known = true;
    struct bitset used = used_files(arena, a, &known);
    for (size_t f = 0; f < a->files.count; f++) {
        const struct source_file *file = &a->files.items[f];
        uint32_t twin = map_get(&b->file_paths, file->path);
        if (twin != NOT_FOUND && b->files.items[twin].hash == file->hash)
            continue;
        bool may_be_data = !known && twin != NOT_FOUND && !text_ends_with(file->path, ".log");
        if (may_be_data || bitset_has(used, f) || language_of(file->path, NULL) ||
            dependencies_is_settings(file->path))
            return file->path;
    }
    return NULL;
}

/* A test of `a` that `b` lacks, or NULL. A shard that stopped early may not know its tests yet. */
static const char *differing_test(const struct matrix *a, const struct matrix *b)
{
    bool listed = b->tests.count && b->tests.items->inputs;
    for (size_t t = 0; listed && t < a->tests.count; t++)
        if (map_get(&b->test_ids, a->tests.items[t].id) == NOT_FOUND)
            return a->tests.items[t].id;
    return NULL;
}

/* How they differ, or NULL. */
static const char *difference(struct arena *arena, const struct matrix *a, const struct matrix *b)
{
    if (a->run.shards != b->run.shards)
        return arena_printf(arena, "different cuts, into %u and into %u", a->run.shards,
                            b->run.shards);
    const char *file = differing_file(arena, a, b), *test = differing_test(a, b);
    file = file ? file : differing_file(arena, b, a);
    test = test ? test : differing_test(b, a);
    if (file)
        return arena_printf(arena, "different code: '%s' is not the same in both", file);
    if (a->run.inputs.corpus != b->run.inputs.corpus)
        return "a different corpus: they were cut from different mutants";
    if (a->run.inputs.options && b->run.inputs.options &&
        a->run.inputs.options != b->run.inputs.options)
        return arena_printf(arena, "runs with different options (%s)",
                            environment_key_compare(arena, &a->run.inputs, &b->run.inputs));
    return test ? arena_printf(arena, "different suites: only one has the test '%s'", test) : NULL;
}

static bool check_none_missing(struct arena *arena, const struct shard *shards, size_t count,
                               struct error *err)
{
    uint32_t total = shards->matrix->run.shards;
    struct strings names = { 0 };
    for (uint32_t wanted = 1, at = 0; wanted <= total; wanted++)
        if (at < count && shards[at].matrix->run.shard == wanted)
            at++;
        else if (names.count < LISTED_SHARDS)
            LIST_PUSH(arena, &names, arena_printf(arena, "%u/%u", wanted, total));
    if (!names.count)
        return true;
    size_t missing = total - count;
    error_set(err, ERROR_INPUT, "shard%s %s%s %s missing", text_plural(missing),
              strings_join(arena, names, ", "), missing > names.count ? ", ..." : "",
              missing == 1 ? "is" : "are");
    return FAIL_HINT(err, "measure it with 'killrate run --shard %s', and name its store too",
                     names.items[0]);
}

bool merge_check(struct arena *arena, struct shard *shards, size_t count, struct error *err)
{
    sort_items(shards, count, sizeof *shards, compare_shards);
    if (!shards->matrix->run.shards) {
        error_set(err, ERROR_INPUT, "'%s' holds a whole matrix, not a shard", shards->path);
        return FAIL_HINT(err, MERGE_HINT);
    }
    for (size_t i = 1; i < count; i++) {
        const struct run_facts *run = &shards[i].matrix->run;
        const char *how = difference(arena, shards->matrix, shards[i].matrix);
        if (how) {
            error_set(err, ERROR_UNTRUSTED, "'%s' and '%s' are shards of %s", shards->path,
                      shards[i].path, how);
            return FAIL_HINT(err, "measure every shard from one commit, with the same options");
        }
        if (run->shard == shards[i - 1].matrix->run.shard) {
            error_set(err, ERROR_INPUT, "shard %u/%u is given twice, as '%s' and '%s'", run->shard,
                      run->shards, shards[i - 1].path, shards[i].path);
            return FAIL_HINT(err, "name each shard once");
        }
    }
    return check_none_missing(arena, shards, count, err);
}
