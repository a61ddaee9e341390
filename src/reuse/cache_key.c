#include "reuse/cache_key.h"

#include <string.h>

#include "base/file.h"
#include "model/stability.h"
#include "reuse/dependencies.h"
#include "reuse/outputs.h"
#include "syntax/language.h"

static uint64_t hash_number(uint64_t number, uint64_t seed)
{
    return hash_bytes(&number, sizeof number, seed);
}

static bool is_below(const struct project *project, struct strings places, const char *path)
{
    for (size_t i = 0; i < places.count; i++) {
        const char *place = path_below(project->root, places.items[i]);
        if (place && *place && path_below(place, path))
            return true;
    }
    return false;
}

/* What these say reaches a run through its settings or its mutants, which have hashes of their own.
 */
static bool is_ours(const struct reuse_scope *scope, const char *path)
{
    const struct project *project = scope->project;
    return path_below(PROJECT_POLICY, path) ||
           (project->bench && !path_below(BENCH_TREES "/clean", path) &&
            path_matches(BENCH_TREES "|bench/freezes|bench/attic", path)) ||
           is_below(project, settings_list(scope->settings, "mutations"), path);
}

uint64_t cache_key_of_code(const struct reuse_scope *scope)
{
    uint64_t sum = 0;
    for (size_t f = 0; f < scope->matrix->files.count; f++) {
        const struct source_file *file = &scope->matrix->files.items[f];
        if (file->hash && !is_ours(scope, file->path))
            sum += hash_text(file->path, file->hash);
    }
    return sum;
}

static uint64_t hash_mutant(const struct matrix *matrix, const struct mutant *mutant, uint64_t hash)
{
    hash = hash_text(mutant->id, hash + mutant->origin);
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        const struct source_file *file = &matrix->files.items[edit->file];
        uint64_t numbers[] = { file->hash, edit->kind, edit->start, edit->end };
        hash = hash_text(file->path, hash_bytes(numbers, sizeof numbers, hash));
        hash = hash_bytes(edit->text.data, edit->text.size, hash);
    }
    return hash;
}

uint64_t cache_key_of_corpus(const struct matrix *matrix)
{
    uint64_t hash = matrix->run.generated;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        hash = hash_mutant(matrix, mutant, hash + mutant->blunt);
        hash = hash_text(mutant->class, hash + mutant->rejection);
    }
    return hash;
}

uint64_t cache_key_of_row(const struct matrix *matrix, const struct mutant *mutant)
{
    const struct run_inputs *inputs = &matrix->run.inputs;
    return hash_mutant(matrix, mutant, hash_number(inputs->options, inputs->environment));
}

static const char *copy_root(struct arena *arena, const struct reuse_scope *scope)
{
    return path_join(arena, scope->pristine, path_below(scope->project->top, scope->project->root));
}

void cache_key_follow_copy(const struct reuse_scope *scope)
{
    struct arena *arena = arena_new();
    const char *root = copy_root(arena, scope);
    for (size_t f = 0; f < scope->matrix->files.count; f++) {
        struct source_file *file = &scope->matrix->files.items[f];
        file->hash = file_hash(path_join(arena, root, file->path));
    }
    arena_free(arena);
}

/* Signs the tests of `measured` by the suite's files as they are now. */
struct signer {
    struct arena *arena;
    const struct reuse_scope *scope;
    const struct matrix *measured;
    struct dependencies *dependencies;
    uint32_t *places;  /* of each of `measured`'s files, among the suite's */
    uint64_t *lines;   /* a hash of each of its lines */
    struct ids common; /* files that the runner's arguments name, as in "-c ci.ini" */
};

static struct ids named_files(struct arena *arena, const struct reuse_scope *scope,
                              struct bitset unnamed)
{
    struct ids files = { 0 };
    for (size_t i = 0; i < scope->settings->passed.count; i++) {
        const char *word = scope->settings->passed.items[i], *equals = strchr(word, '=');
        const char *real =
            path_real(arena, path_join(arena, scope->project->start, equals ? equals + 1 : word));
        const char *path = real ? path_below(scope->project->root, real) : NULL;
        uint32_t f = path ? map_get(&scope->matrix->file_paths, path) : NOT_FOUND;
        if (f != NOT_FOUND && !bitset_has(unnamed, f))
            LIST_PUSH(arena, &files, f);
    }
    return files;
}

static struct signer signer_open(const struct reuse_scope *scope, const struct matrix *measured)
{
    const struct matrix *matrix = scope->matrix;
    struct arena *arena = arena_new();
    struct bitset unnamed = bitset_new(arena, matrix->files.count);
    for (size_t f = 0; f < matrix->files.count; f++)
        if (!matrix->files.items[f].hash || is_ours(scope, matrix->files.items[f].path))
            bitset_add(unnamed, f);
    for (size_t t = 0; t < measured->tests.count; t++) {
        const char *path = measured->tests.items[t].file;
        uint32_t f = path ? map_get(&matrix->file_paths, path) : NOT_FOUND;
        const struct language *language = f == NOT_FOUND ? NULL : language_of(path, NULL);
        if (language && path_matches(language->tests, path) && !dependencies_is_settings(path))
            bitset_add(unnamed, f);
    }
    struct signer signer = { arena,
                             scope,
                             measured,
                             dependencies_new(arena, matrix, copy_root(arena, scope), unnamed),
                             ARENA_ARRAY(arena, uint32_t, measured->files.count),
                             ARENA_ARRAY(arena, uint64_t, measured->lines.count),
                             named_files(arena, scope, unnamed) };
    for (size_t f = 0; f < measured->files.count; f++)
        signer.places[f] = map_get(&matrix->file_paths, measured->files.items[f].path);
    for (size_t i = 0; i < measured->lines.count; i++) {
        struct line line = measured->lines.items[i];
        signer.lines[i] = hash_text(measured->files.items[line.file].path, line.number);
    }
    return signer;
}

static uint64_t hash_needs(const struct signer *signer, const struct test *test)
{
    const struct matrix *matrix = signer->scope->matrix;
    if (!test->files_known || test->spawns || !signer->scope->can.isolate)
        return matrix->run.inputs.code;
    struct arena *scratch = arena_new();
    struct ids used = { 0 };
    bool lost = false;
    for (size_t i = 0; i < test->files.count; i++) {
        LIST_PUSH(scratch, &used, signer->places[test->files.items[i]]);
        lost |= used.items[i] == NOT_FOUND;
    }
    uint32_t own = test->file ? map_get(&matrix->file_paths, test->file) : NOT_FOUND;
    if (own != NOT_FOUND)
        LIST_PUSH(scratch, &used, own);
    lost |= !used.count;
    for (size_t i = 0; i < signer->common.count; i++)
        LIST_PUSH(scratch, &used, signer->common.items[i]);
    uint64_t hash = lost ? matrix->run.inputs.code : dependencies_hash(signer->dependencies, used);
    arena_free(scratch);
    return hash;
}

static uint64_t sign(const struct signer *signer, const struct test *test)
{
    uint64_t hash = hash_needs(signer, test) + test_stability(test);
    /* Another path through the same files means that something unseen has changed. Lines that come
     * from sites would change with the corpus. */
    for (size_t i = 0; signer->scope->can.trace_lines && i < test->lines.count; i++)
        hash += signer->lines[test->lines.items[i]];
    return hash_text(test->id, hash);
}

void cache_key_sign_tests(const struct reuse_scope *scope)
{
    struct signer signer = signer_open(scope, scope->matrix);
    for (size_t t = 0; t < scope->matrix->tests.count; t++)
        scope->matrix->tests.items[t].inputs = sign(&signer, &scope->matrix->tests.items[t]);
    arena_free(signer.arena);
}

static bool is_harmless(const struct reuse_scope *scope, const char *store, struct source_file file)
{
    return is_ours(scope, file.path) || outputs_include(store, file.hash) ||
           is_below(scope->project, settings_list(scope->settings, "keep-list"), file.path);
}

static uint64_t hash_in(const struct matrix *matrix, const char *path)
{
    uint32_t f = map_get(&matrix->file_paths, path);
    return f == NOT_FOUND ? 0 : matrix->files.items[f].hash;
}

/* Whether each file of `side` is harmless, or in `other` as it is. */
static bool differs_harmlessly(const struct reuse_scope *scope, const char *store,
                               const struct matrix *side, const struct matrix *other)
{
    for (size_t f = 0; f < side->files.count; f++) {
        struct source_file file = side->files.items[f];
        if (file.hash && file.hash != hash_in(other, file.path) && !is_harmless(scope, store, file))
            return false;
    }
    return true;
}

bool cache_key_still_hold(const struct reuse_scope *scope, const struct matrix *earlier,
                          const char *store)
{
    bool is_rough = false;
    for (size_t t = 0; t < earlier->tests.count; t++)
        is_rough |= !earlier->tests.items[t].files_known;
    if (is_rough && differs_harmlessly(scope, store, scope->matrix, earlier) &&
        differs_harmlessly(scope, store, earlier, scope->matrix))
        return true;
    struct signer signer = signer_open(scope, earlier);
    bool hold = earlier->tests.count > 0;
    for (size_t t = 0; hold && t < earlier->tests.count; t++)
        hold = sign(&signer, &earlier->tests.items[t]) == earlier->tests.items[t].inputs;
    arena_free(signer.arena);
    return hold;
}
