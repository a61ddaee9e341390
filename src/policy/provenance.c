/* One line a list, the newest first: the list's hash, four shares, and a sketch of the mutants. */
#include "policy/provenance.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/file.h"

enum { REMEMBERED_LISTS = 100, SKETCH_MUTANTS = 16 };

static const char *path_of(struct arena *arena, const char *store)
{
    return arena_printf(arena, "%s.selections", store);
}

static uint64_t list_hash(const struct matrix *matrix, struct ids tests)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < tests.count; i++)
        hash += hash_text(matrix->tests.items[tests.items[i]].id, 0);
    return hash;
}

static struct ids mutant_hashes(struct arena *arena, const struct matrix *matrix)
{
    struct ids hashes = { 0 };
    for (size_t m = 0; m < matrix->mutants.count; m++)
        LIST_PUSH(arena, &hashes, (uint32_t)hash_text(matrix->mutants.items[m].id, 0));
    ids_sort(&hashes);
    return hashes;
}

static struct strings read_lines(struct arena *arena, const char *store)
{
    struct error absent;
    char *text;
    return file_read_text(arena, path_of(arena, store), &text, &absent)
               ? text_split(arena, text_trim(text), '\n')
               : (struct strings){ 0 };
}

bool provenance_record(const char *store, const struct matrix *matrix, struct ids tests,
                       const struct holdout holdouts[SPLIT_COUNT], struct error *err)
{
    struct arena *arena = arena_new();
    struct buffer text = { 0 };
    buffer_printf(&text, "%" PRIx64, list_hash(matrix, tests));
    for (size_t split = 0; split < SPLIT_COUNT; split++)
        buffer_printf(&text, " %.6f %.6f", holdouts[split].all.caught[METHOD_OURS],
                      holdouts[split].all.random.mean);
    struct ids sketch = mutant_hashes(arena, matrix);
    for (size_t i = 0; i < sketch.count && i < SKETCH_MUTANTS; i++)
        buffer_printf(&text, " %" PRIx32, sketch.items[i]);
    buffer_add_char(&text, '\n');
    struct strings lines = read_lines(arena, store);
    for (size_t i = 0; i < lines.count && i + 1 < REMEMBERED_LISTS; i++)
        buffer_printf(&text, "%s\n", lines.items[i]);
    bool ok = file_replace(path_of(arena, store), text.bytes, text.size, err);
    buffer_free(&text);
    arena_free(arena);
    return ok;
}

static bool read_line(const char *line, uint64_t list, struct ids mutants, struct provenance *found)
{
    char *at, *end;
    if (strtoull(line, &at, 16) != list)
        return false;
    for (size_t split = 0; split < SPLIT_COUNT; split++) {
        found->caught[split] = strtod(at, &at);
        found->random[split] = strtod(at, &at);
    }
    for (;; at = end) {
        uint32_t mutant = (uint32_t)strtoul(at, &end, 16);
        if (end == at || ids_contain(mutants, mutant))
            return end != at;
    }
}

bool provenance_find(const char *store, const struct matrix *matrix, struct ids tests,
                     struct provenance *found)
{
    struct arena *arena = arena_new();
    struct strings lines = read_lines(arena, store);
    struct ids mutants = mutant_hashes(arena, matrix);
    uint64_t list = list_hash(matrix, tests);
    bool known = false;
    for (size_t i = 0; i < lines.count && !known; i++)
        known = read_line(lines.items[i], list, mutants, found);
    arena_free(arena);
    return known;
}
