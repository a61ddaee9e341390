#include "reuse/test_key.h"

#include <string.h>

#include "base/file.h"
#include "model/stability.h"
#include "reuse/cache_key.h"
#include "reuse/dependencies.h"
#include "reuse/watched.h"

/* Signs the tests of `measured` by the suite's files as they are now. */
struct signer {
    struct arena *arena, *group_arena, *kept;
    const struct reuse_scope *scope;
    const struct matrix *measured;
    struct dependencies *dependencies;
    uint32_t *places;   /* of each of `measured`'s files, among the suite's */
    struct line *lines; /* each of its lines as it is now; the number is 0 if it has changed */
    uint64_t *line_keys;
    LIST_OF(struct line) loaded;
    struct ids common;      /* files that every test needs */
    uint64_t all_but_prose; /* 0 until a test that starts a process has asked */
    struct strings names;
    const struct bitset *watched; /* NULL if traces show no functions */
    /* Neighbouring tests mostly use the same files. */
    struct ids group_files, group_loaded; /* the second has places in `loaded` */
    uint32_t group_loader;
    struct code_needs *group;
};

struct strings test_keys_names(struct arena *arena, const struct matrix *matrix)
{
    struct strings names = { 0 };
    struct map counts = { 0 };
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const char *id = matrix->tests.items[t].id, *line = matrix_doctest_line(matrix, id);
        if (line) {
            const char *item = arena_copy(arena, id, (size_t)(line - id));
            map_put(arena, &counts, item, map_get(&counts, item) + 1);
            id = arena_printf(arena, "%s%u", item, map_get(&counts, item));
        }
        LIST_PUSH(arena, &names, id);
    }
    return names;
}

/* Prose and tooling count only for a test that opens them, or whose code names them. */
static bool counts_unnamed(struct arena *arena, const struct reuse_scope *scope,
                           const struct source_file *file)
{
    return file->hash && !cache_key_is_harmless(scope, *file) &&
           !dependencies_is_tooling(file->path) &&
           (!dependencies_is_prose(file->path) ||
            path_matches("test*|fixtures", path_folder(arena, file->path)));
}

/* Those that the runner's arguments name, as in "-c ci.ini". Where the runner cannot tell which
 * files a test opens, all that count unnamed. */
static void find_common(struct signer *signer, struct bitset unnamed)
{
    const struct reuse_scope *scope = signer->scope;
    const struct matrix *matrix = scope->matrix;
    for (size_t i = 0; i < scope->settings->passed.count; i++) {
        const char *word = scope->settings->passed.items[i], *equals = strchr(word, '=');
        const char *real = path_real(signer->arena, path_join(signer->arena, scope->project->start,
                                                              equals ? equals + 1 : word));
        const char *path = real ? path_below(scope->project->root, real) : NULL;
        uint32_t f = path ? map_get(&matrix->file_paths, path) : NOT_FOUND;
        if (f != NOT_FOUND && !bitset_has(unnamed, f))
            LIST_PUSH(signer->arena, &signer->common, f);
    }
    for (uint32_t f = 0; !scope->can.trace_files && f < matrix->files.count; f++)
        if (counts_unnamed(signer->arena, scope, &matrix->files.items[f]))
            LIST_PUSH(signer->arena, &signer->common, f);
}

static void follow_lines(struct signer *signer, struct line_moves *moves)
{
    const struct matrix *measured = signer->measured;
    for (size_t i = 0; i < measured->lines.count; i++) {
        struct line line = measured->lines.items[i];
        line.number = moves ? line_moves_follow(moves, line.file, line.number) : line.number;
        line.file = signer->places[line.file];
        signer->lines[i] = line;
        if (!line.number)
            continue;
        const struct digest *digest = &code_files_get(signer->scope->code, line.file)->digest;
        /* The place of a line outside functions would change with any declaration. */
        if (!digest->parsed || digest_function_at(digest, line.number))
            signer->line_keys[i] =
                hash_text(signer->scope->matrix->files.items[line.file].path,
                          digest->parsed ? digest_place(digest, line.number) : line.number);
        if (line.at_load)
            LIST_PUSH(signer->arena, &signer->loaded, line);
    }
}

static struct signer signer_open(struct arena *kept, const struct reuse_scope *scope,
                                 const struct matrix *measured, struct line_moves *moves)
{
    const struct matrix *matrix = scope->matrix;
    struct arena *arena = arena_new();
    struct bitset unnamed = bitset_new(arena, matrix->files.count);
    for (size_t f = 0; f < matrix->files.count; f++)
        if (!matrix->files.items[f].hash || cache_key_is_ours(scope, matrix->files.items[f].path))
            bitset_add(unnamed, f);
    for (size_t t = 0; t < measured->tests.count; t++) {
        const char *path = measured->tests.items[t].file;
        uint32_t f = path ? map_get(&matrix->file_paths, path) : NOT_FOUND;
        const struct language *language = f == NOT_FOUND ? NULL : language_of(path, NULL);
        if (language && path_matches(language->tests, path) && !dependencies_is_settings(path))
            bitset_add(unnamed, f);
    }
    struct signer signer = {
        .arena = arena,
        .group_arena = arena_new(),
        .kept = kept,
        .scope = scope,
        .measured = measured,
        .dependencies = dependencies_new(arena, matrix, cache_key_copy_root(arena, scope), unnamed),
        .places = ARENA_ARRAY(arena, uint32_t, measured->files.count),
        .lines = ARENA_ARRAY(arena, struct line, measured->lines.count),
        .line_keys = ARENA_ARRAY(arena, uint64_t, measured->lines.count),
        .names = test_keys_names(arena, measured),
    };
    arena_adopt(arena, signer.group_arena);
    for (size_t f = 0; f < measured->files.count; f++)
        signer.places[f] = map_get(&matrix->file_paths, measured->files.items[f].path);
    if (scope->can.trace_lines || scope->can.trace_sites)
        signer.watched = watched_functions(arena, scope, measured, moves);
    find_common(&signer, unnamed);
    follow_lines(&signer, moves);
    return signer;
}

/* The common files, less those of other programs, unless it has been seen to run one of them. */
static struct ids common_to(struct arena *scratch, const struct signer *signer,
                            const struct test *test, uint32_t own)
{
    const struct ids *by_file = signer->scope->unlinked;
    struct ids unlinked = by_file && own != NOT_FOUND ? by_file[own] : (struct ids){ 0 };
    struct ids common = { 0 };
    for (size_t i = 0; unlinked.count && i < test->files.count; i++)
        if (ids_contain(unlinked, signer->places[test->files.items[i]]))
            unlinked.count = 0;
    for (size_t i = 0; i < signer->common.count; i++)
        if (!ids_contain(unlinked, signer->common.items[i]))
            LIST_PUSH(scratch, &common, signer->common.items[i]);
    return common;
}

static uint64_t hash_own_examples(const struct reuse_scope *scope, uint32_t f)
{
    const struct code_file *file = code_files_get(scope->code, f);
    return file->is_markdown || file->digest.parsed ? file->digest.examples
                                                    : scope->matrix->files.items[f].hash;
}

/* What a doctest is made from: the examples of its file, and the files that they come from. */
static uint64_t hash_examples(struct arena *scratch, struct signer *signer, uint32_t own)
{
    const struct reuse_scope *scope = signer->scope;
    if (own == NOT_FOUND)
        return scope->matrix->run.inputs.code;
    uint64_t hash = hash_own_examples(scope, own);
    struct documentation_files files =
        dependencies_of_documentation(scratch, signer->dependencies, own);
    for (size_t i = 0; i < files.named.count; i++)
        hash += scope->matrix->files.items[files.named.items[i]].hash;
    for (size_t i = 0; i < files.included.count; i++) {
        uint32_t f = files.included.items[i];
        hash += code_files_get(scope->code, f)->is_markdown ? hash_own_examples(scope, f)
                                                            : scope->matrix->files.items[f].hash;
    }
    return hash;
}

/* Any test of a Python file may be one of its doctests. */
static struct test_code code_of(struct arena *scratch, struct signer *signer, uint32_t t,
                                uint32_t own)
{
    struct code_files *files = signer->scope->code;
    struct test_code code = { .id = signer->names.items[t], .file = own };
    bool is_doctest = matrix_doctest_line(signer->measured, signer->measured->tests.items[t].id);
    const struct code_file *file = own == NOT_FOUND ? NULL : code_files_get(files, own);
    code.is_whole_program = file && text_ends_with(code.id, ".rs") && !strstr(code.id, "::");
    code.is_unread = file ? !file->digest.parsed : is_doctest || signer->scope->can.trace_files;
    if (file && (is_doctest || signer->scope->can.trace_files))
        code.examples = ids_copy(scratch, file->names.examples);
    struct ids included =
        file && is_doctest
            ? dependencies_of_documentation(scratch, signer->dependencies, own).included
            : (struct ids){ 0 };
    for (size_t i = 0; i < included.count; i++) {
        file = code_files_get(files, included.items[i]);
        code.is_unread |= !file->is_markdown;
        ids_extend(scratch, &code.examples, file->names.examples);
    }
    return code;
}

/* The places in `loaded` of the lines that run while the test's own file is loaded. A warm
 * process that watches nothing may have kept a load from another file. */
static struct ids loaded_for(struct arena *arena, const struct signer *signer, uint32_t loader)
{
    struct ids places = { 0 };
    for (uint32_t i = 0; i < signer->loaded.count; i++)
        if (!signer->scope->can.watches || !signer->loaded.items[i].loaders.count ||
            ids_contain(signer->loaded.items[i].loaders, loader))
            LIST_PUSH(arena, &places, i);
    return places;
}

/* False if its files are not known. */
static bool enter_group(struct arena *scratch, struct signer *signer, const struct test *test,
                        uint32_t own)
{
    const struct reuse_scope *scope = signer->scope;
    struct ids used = common_to(scratch, signer, test, own);
    if (!scope->can.isolate || test->rough ||
        !(scope->can.trace_files ? test->files_known : test->traced))
        return false;
    for (size_t i = 0; scope->can.trace_files && i <= test->files.count; i++)
        LIST_PUSH(scratch, &used,
                  i < test->files.count ? signer->places[test->files.items[i]] : own);
    used.count -= scope->can.trace_files && own == NOT_FOUND;
    ids_sort(&used);
    if (!used.count || used.items[used.count - 1] == NOT_FOUND)
        return false;
    uint32_t loader = test->file ? map_get(&signer->measured->file_paths, test->file) : NOT_FOUND;
    bool same_files = signer->group && ids_equal(used, signer->group_files);
    if (same_files && loader == signer->group_loader)
        return true;
    struct ids places = loaded_for(scratch, signer, loader);
    signer->group_loader = loader;
    if (same_files && ids_equal(places, signer->group_loaded))
        return true;
    arena_reset(signer->group_arena);
    signer->group_files = ids_copy(signer->group_arena, used);
    signer->group_loaded = ids_copy(signer->group_arena, places);
    struct line *loaded = ARENA_ARRAY(scratch, struct line, places.count);
    for (size_t i = 0; i < places.count; i++)
        loaded[i] = signer->loaded.items[places.items[i]];
    signer->group =
        code_needs_new(signer->group_arena, signer->kept, scope->code, scope->matrix, used,
                       dependencies_of(signer->group_arena, signer->dependencies, used), loaded,
                       places.count, signer->watched);
    return true;
}

/* A process that a test starts is not followed, so on a mutant it may run any code and read any
 * data. */
static uint64_t hash_all_but_prose(struct signer *signer)
{
    const struct reuse_scope *scope = signer->scope;
    if (signer->all_but_prose)
        return signer->all_but_prose;
    for (uint32_t f = 0; f < scope->matrix->files.count; f++) {
        const struct source_file *file = &scope->matrix->files.items[f];
        if (!counts_unnamed(signer->arena, scope, file))
            continue;
        const struct digest *digest = &code_files_get(scope->code, f)->digest;
        signer->all_but_prose += hash_text(file->path, digest->parsed ? digest->whole : file->hash);
    }
    return signer->all_but_prose;
}

/* Returns its `inputs`. */
static uint64_t sign(struct signer *signer, uint32_t t, struct test_needs *needs)
{
    const struct reuse_scope *scope = signer->scope;
    const struct test *test = &signer->measured->tests.items[t];
    struct arena *scratch = arena_new();
    LIST_OF(struct line) lines = { 0 };
    uint64_t hash = test_stability(test);
    uint32_t own = test->file ? map_get(&scope->matrix->file_paths, test->file) : NOT_FOUND;
    bool moved = true;
    for (size_t i = 0; i < test->lines.count; i++) {
        LIST_PUSH(scratch, &lines, signer->lines[test->lines.items[i]]);
        moved &= lines.items[i].number > 0;
        /* Another path through the same code means that something unseen has changed. Lines that
         * come from sites would change with the corpus. */
        hash += scope->can.trace_lines ? signer->line_keys[test->lines.items[i]] : 0;
    }
    if (!moved || !enter_group(scratch, signer, test, own)) {
        hash += scope->matrix->run.inputs.code;
    } else {
        needs->code = code_needs_find(signer->group, code_of(scratch, signer, t, own), lines.items,
                                      lines.count);
        hash += needs->code.hash + (test->spawns ? hash_all_but_prose(signer) : 0);
        if (matrix_doctest_line(signer->measured, test->id))
            hash += hash_examples(scratch, signer, own);
        /* An import that none of its code needs may bring in a file that acts as it is loaded. */
        for (size_t i = 0; scope->can.trace_files && i < test->files.count; i++)
            hash += code_files_get(scope->code, signer->places[test->files.items[i]])
                        ->declarations.for_all;
        /* In a file that it reads as text, comments count too. */
        for (size_t i = 0; (scope->can.trace_lines || test->spawns) && i < test->used.count; i++)
            hash += scope->matrix->files.items[signer->places[test->used.items[i]]].hash;
    }
    arena_free(scratch);
    needs->key = hash_text(signer->names.items[t], hash);
    return hash_bytes(&needs->key, sizeof needs->key, needs->code.outside);
}

struct test_needs *test_keys_set(struct arena *arena, const struct reuse_scope *scope)
{
    struct test_needs *needs = ARENA_ARRAY(arena, struct test_needs, scope->matrix->tests.count);
    struct signer signer = signer_open(arena, scope, scope->matrix, NULL);
    for (uint32_t t = 0; t < scope->matrix->tests.count; t++)
        scope->matrix->tests.items[t].inputs = sign(&signer, t, &needs[t]);
    arena_free(signer.arena);
    return needs;
}

struct bitset test_keys_unchanged(struct arena *arena, const struct reuse_scope *scope,
                                  const struct matrix *earlier, struct line_moves *moves)
{
    struct signer signer = signer_open(arena, scope, earlier, moves);
    struct bitset unchanged = bitset_new(arena, earlier->tests.count);
    for (uint32_t t = 0; t < earlier->tests.count; t++)
        if (sign(&signer, t, &(struct test_needs){ 0 }) == earlier->tests.items[t].inputs)
            bitset_add(unchanged, t);
    arena_free(signer.arena);
    return unchanged;
}
