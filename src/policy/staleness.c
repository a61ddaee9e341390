#include "policy/staleness.h"

#include <inttypes.h>

#include "base/file.h"
#include "syntax/digest.h"

enum { LISTED_FILES = 5 };

static const char *excuse_path(struct arena *arena, const char *store)
{
    return arena_printf(arena, "%s.applied", store);
}

static const char *excuse_text(struct arena *arena, uint64_t measured, struct bytes content)
{
    return arena_printf(arena, "%" PRIx64 " %" PRIx64 "\n", measured,
                        hash_bytes(content.data, content.size, 0));
}

bool staleness_excuse(struct batch *batch, const struct matrix *matrix, const char *store,
                      const char *path, struct bytes content, struct error *err)
{
    uint32_t file = map_get(&matrix->file_paths, path);
    return file == NOT_FOUND ||
           batch_add_text(batch, excuse_path(batch->arena, store),
                          excuse_text(batch->arena, matrix->files.items[file].hash, content), err);
}

static bool is_excused(struct arena *arena, const char *store, uint64_t measured, const char *path)
{
    struct bytes excuse, content;
    struct error absent;
    return file_read(arena, excuse_path(arena, store), &excuse, &absent) &&
           file_read(arena, path, &content, &absent) &&
           text_equal(excuse.data, excuse_text(arena, measured, content));
}

/* Whether only its comments or layout changed. The matrix has the content of files with mutants. */
static bool has_same_code(struct arena *arena, const struct source_file *file, const char *path)
{
    struct bytes now;
    if (!file->content.data || !file_read(arena, path, &now, &(struct error){ 0 }))
        return false;
    struct syntax *syntax = syntax_open();
    struct digest before = digest_file(arena, syntax, file->path, file->content, false);
    struct digest after = digest_file(arena, syntax, file->path, now, false);
    syntax_close(syntax);
    return before.parsed && after.parsed && before.whole == after.whole;
}

struct strings staleness_changed_files(struct arena *arena, const struct project *project,
                                       const struct matrix *matrix, const char *store)
{
    struct bitset used = bitset_new(arena, matrix->files.count);
    struct bitset as_text = bitset_new(arena, matrix->files.count);
    bool known = !matrix->run.bench;
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        uint32_t own = test->file ? map_get(&matrix->file_paths, test->file) : NOT_FOUND;
        if (own != NOT_FOUND)
            bitset_add(used, own);
        if (test->files_known)
            bitset_add_all(used, test->files);
        bitset_add_all(as_text, matrix->lines.count ? test->used : (struct ids){ 0 });
        known &= test->files_known;
    }
    struct strings changed = { 0 };
    for (size_t f = 0; f < matrix->files.count && !matrix->run.imported; f++) {
        const struct source_file *file = &matrix->files.items[f];
        bool matters = bitset_has(used, f) || file->mutable || file->content.data ||
                       (!known && path_matches(SOURCE_FILES, file->path));
        const char *path = project_path(arena, project, file->path);
        if (matters && !path_matches(POLICY_FILES, file->path) && file_hash(path) != file->hash &&
            (bitset_has(as_text, f) || !has_same_code(arena, file, path)) &&
            !is_excused(arena, store, file->hash, path))
            LIST_PUSH(arena, &changed, file->path);
    }
    return changed;
}

bool staleness_check(struct arena *arena, const struct project *project,
                     const struct matrix *matrix, const char *store, struct error *err)
{
    if (matrix->run.shards > 1) {
        error_set(err, ERROR_UNTRUSTED, "the stored matrix is one shard of %u", matrix->run.shards);
        return FAIL_HINT(err, "join the shards with 'killrate merge'");
    }
    struct strings changed = staleness_changed_files(arena, project, matrix, store);
    if (!changed.count)
        return true;
    size_t more = changed.count > LISTED_FILES ? changed.count - LISTED_FILES : 0;
    changed.count -= more;
    error_set(err, ERROR_UNTRUSTED,
              "the matrix no longer fits the code: '%s'%s changed since it was measured",
              strings_join(arena, changed, "', '"),
              more ? arena_printf(arena, " and %zu more", more) : "");
    return FAIL_HINT(err, "run 'killrate run' again");
}
