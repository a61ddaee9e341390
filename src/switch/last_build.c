/* The file is JSON:
 *   {"blocks": {PATH: [first, size]}, "refused": {PLACE: [KEY, width, problem or null]}} */
#include "switch/last_build.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "syntax/switchboard.h"

/* Those of other branches and other samples are kept too, up to so many in all. */
enum { MOST_REFUSED = 20000 };

struct last_build {
    struct arena *arena;
    struct last_build_source source;
    json_t *before, *blocks, *refused;
};

/* A function or a mutant of a board. */
struct piece {
    uint32_t file, line;
    uint64_t place; /* outlasts edits to the bodies of other functions */
};

struct last_build *last_build_open(struct arena *arena, struct last_build_source source)
{
    struct last_build *last = ARENA_NEW(arena, struct last_build);
    *last = (struct last_build){ .arena = arena,
                                 .source = source,
                                 .before = source.path && !source.fresh
                                               ? json_load_file(source.path, 0, NULL)
                                               : NULL,
                                 .blocks = json_object(),
                                 .refused = json_object() };
    return last;
}

struct counter_block last_build_block(const struct last_build *last, const char *path)
{
    int first = 0, size = 0;
    json_unpack(last->before, "{s{s[ii]}}", "blocks", path, &first, &size);
    return (struct counter_block){ .first = (uint32_t)first, .size = (uint32_t)size };
}

/* The bytes of a board's source, by the outermost function around them. */
struct scope {
    uint32_t start, end;
    uint64_t hash;
};

/* One for each function, and after those one for the whole file. */
static const struct scope *scopes_of(struct arena *arena, const char *path,
                                     const struct switchboard *board)
{
    struct scope *scopes = ARENA_ARRAY(arena, struct scope, board->functions.count + 1),
                 scope = { 0 };
    uint64_t file = hash_text(path, 0), outermost = 0;
    for (size_t i = 0; i < board->functions.count; i++) {
        TSNode node = board->functions.items[i].node;
        uint32_t start = ts_node_start_byte(node), end = ts_node_end_byte(node);
        if (start >= scope.end)
            scope = (struct scope){
                start, end, hash_bytes(board->source.data + start, end - start, file + ++outermost)
            };
        scopes[i] = scope;
    }
    scopes[board->functions.count].hash = hash_bytes(board->source.data, board->source.size, file);
    return scopes;
}

static struct piece piece_of_function(const struct scope *scopes, uint32_t file,
                                      const struct switchboard *board, size_t i)
{
    const struct switched_function *function = &board->functions.items[i];
    uint32_t at = function->opening - scopes[i].start;
    return (struct piece){ file, function->first_line, hash_bytes(&at, sizeof at, scopes[i].hash) };
}

static struct piece piece_of_mutant(const struct scope *scopes, uint32_t file,
                                    const struct switchboard *board, size_t i)
{
    const struct switched_mutant *mutant = &board->mutants.items[i];
    struct scope scope =
        scopes[mutant->function == NOT_FOUND ? board->functions.count : mutant->function];
    uint32_t span[] = { mutant->edit.start - scope.start, mutant->edit.end - scope.start };
    return (struct piece){ file, mutant->edit.line,
                           hash_bytes(mutant->edit.text.data, mutant->edit.text.size,
                                      hash_bytes(span, sizeof span, scope.hash)) };
}

static const char *text_of(const struct last_build *last, uint64_t hash)
{
    return arena_printf(last->arena, "%" PRIx64, hash);
}

static const char *key_of(const struct last_build *last, struct piece piece)
{
    return text_of(last, last->source.key(last->source.context, piece.file, piece.line));
}

static enum width recall(const struct last_build *last, struct piece piece, const char **problem)
{
    json_t *all = json_object_get(last->before, "refused"), *why;
    json_t *found = json_object_get(all, text_of(last, piece.place));
    const char *key;
    int width;
    if (!found || json_unpack(found, "[sio]", &key, &width, &why) != 0 ||
        (width != WIDTH_BODY && width != WIDTH_NONE) || !text_equal(key, key_of(last, piece)))
        return WIDTH_NARROW;
    if (problem && width == WIDTH_NONE)
        *problem = arena_strdup(last->arena, json_string_value(why));
    return (enum width)width;
}

void last_build_recall(const struct last_build *last, uint32_t file, const char *path,
                       struct switchboard *board)
{
    if (!last->before)
        return;
    const struct scope *scopes = scopes_of(last->arena, path, board);
    for (size_t i = 0; i < board->functions.count; i++)
        if (board->functions.items[i].width == WIDTH_NARROW)
            board->functions.items[i].width =
                recall(last, piece_of_function(scopes, file, board, i), NULL);
    for (size_t i = 0; i < board->mutants.count; i++) {
        struct switched_mutant *mutant = &board->mutants.items[i];
        switchboard_widen(board, mutant,
                          recall(last, piece_of_mutant(scopes, file, board, i), &mutant->problem));
    }
}

static void note(struct last_build *last, struct piece piece, enum width width, const char *problem)
{
    if (width != WIDTH_NARROW)
        json_object_set_new(last->refused, text_of(last, piece.place),
                            json_pack("[sis?]", key_of(last, piece), width, problem));
}

void last_build_note(struct last_build *last, uint32_t file, const char *path,
                     const struct switchboard *board, struct counter_block block)
{
    if (!last->source.path)
        return;
    json_object_set_new(last->blocks, path, json_pack("[ii]", block.first, block.size));
    const struct scope *scopes = scopes_of(last->arena, path, board);
    for (size_t i = 0; i < board->functions.count; i++)
        note(last, piece_of_function(scopes, file, board, i), board->functions.items[i].width,
             NULL);
    for (size_t i = 0; i < board->mutants.count; i++)
        note(last, piece_of_mutant(scopes, file, board, i), board->mutants.items[i].width,
             board->mutants.items[i].problem);
}

static void save(const struct last_build *last)
{
    const char *place;
    json_t *refusal, *older = json_object_get(last->before, "refused");
    json_object_foreach(older, place, refusal) if (json_object_size(last->refused) < MOST_REFUSED &&
                                                   !json_object_get(last->refused, place))
        json_object_set(last->refused, place, refusal);
    json_t *root = json_pack("{sOsO}", "blocks", last->blocks, "refused", last->refused);
    char *text = json_dumps(root, JSON_COMPACT);
    if (text)
        file_replace(last->source.path, text, strlen(text), &(struct error){ 0 });
    free(text);
    json_decref(root);
}

void last_build_close(struct last_build *last)
{
    if (json_object_size(last->blocks))
        save(last);
    json_decref(last->before);
    json_decref(last->blocks);
    json_decref(last->refused);
}
