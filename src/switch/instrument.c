#include "switch/instrument.h"

#include <string.h>

#include "base/file.h"
#include "switch/switch_memory.h"
#include "syntax/switchboard.h"

/* A round shows the errors of only those parts whose dependencies built. */
enum { MAX_ROUNDS = 40, LARGE_FUNCTION_BYTES = 100 << 10 };

struct work {
    const struct instrument_request *request;
    const struct matrix *matrix;
    struct instrumented *result;
    struct arena *arena;
    struct switchboard **boards;  /* for each file of the matrix; may be NULL */
    struct bytes *texts;          /* likewise: what is on disk */
    struct counter_block *blocks; /* likewise */
    struct map test_code;
    struct last_build *last_build;
    struct switch_memory memory;
};

/* They are not mutated unasked, but may well have tests. */
#define TOOL_FOLDERS "/tools|/xtask"

/* Files without mutants get counters too, or a test of them would seem to run no code. */
static bool open_board(struct work *work, uint32_t f, struct error *err)
{
    const struct source_file *file = &work->matrix->files.items[f];
    const char *names = work->request->languages;
    const struct language *language = language_of(file->path, names);
    struct bytes content = file->content;
    if (!language || !text_in_list(names, '|', language->name) ||
        path_matches(language->tests, file->path) ||
        map_get(&work->test_code, file->path) != NOT_FOUND)
        return true;
    if (!content.data) {
        if ((path_matches(language->outside, file->path) &&
             !path_matches(TOOL_FOLDERS, file->path)) ||
            path_matches(NOT_OURS, file->path))
            return true;
        if (!file_read(work->request->arena,
                       path_join(work->arena, work->request->workspace->root, file->path), &content,
                       err))
            return false;
    }
    if (language->holds_tests && language->holds_tests(content))
        return true;
    work->boards[f] = switchboard_open(work->arena, language, content);
    work->texts[f] = content;
    return true;
}

static bool open_boards(struct work *work, struct error *err)
{
    const struct matrix *matrix = work->matrix;
    for (size_t i = 0; i < work->request->test_code.count; i++)
        map_put(work->arena, &work->test_code, work->request->test_code.items[i], 0);
    for (uint32_t f = 0; f < matrix->files.count; f++)
        if (!open_board(work, f, err))
            return false;
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->origin != ORIGIN_GENERATED || mutant->rejection)
            continue;
        uint32_t f = mutant->edits.items->file;
        if (map_get(&work->test_code, matrix->files.items[f].path) != NOT_FOUND ||
            strings_contain(work->request->test_mains, matrix->files.items[f].path))
            work->result->rejections[m] = "it is in test code";
        else if (work->boards[f])
            switchboard_add(work->boards[f], m, *mutant->edits.items);
    }
    return true;
}

/* Makes the text of each file that of the last build, as far as edits allow. */
static void recall_last_build(struct work *work)
{
    const struct matrix *matrix = work->matrix;
    for (uint32_t f = 0; f < matrix->files.count; f++) {
        if (!work->boards[f])
            continue;
        work->blocks[f] = last_build_block(work->last_build, matrix->files.items[f].path);
        work->blocks[f].needed = work->boards[f]->numbers;
        last_build_recall(work->last_build, f, matrix->files.items[f].path, work->boards[f]);
    }
    work->result->counters = counter_blocks_place(work->blocks, matrix->files.count);
    for (uint32_t f = 0; f < matrix->files.count; f++)
        if (work->boards[f])
            switchboard_number_from(work->boards[f], work->blocks[f].first);
}

static bool write_boards(struct work *work, struct error *err)
{
    const struct matrix *matrix = work->matrix;
    struct arena *scratch = arena_new();
    bool ok = true;
    for (uint32_t f = 0; ok && f < matrix->files.count; f++) {
        struct bytes old = work->texts[f];
        struct bytes text =
            work->boards[f] ? switchboard_render(scratch, work->boards[f], work->request->import)
                            : old;
        if (!work->boards[f] || (text.size == old.size && !memcmp(text.data, old.data, old.size)))
            continue;
        work->texts[f] =
            (struct bytes){ arena_copy(work->request->arena, text.data, text.size), text.size };
        ok = workspace_write(work->request->workspace, matrix->files.items[f].path, work->texts[f],
                             err);
    }
    arena_free(scratch);
    return ok;
}

/* With `notes_too`, every line that the compiler names counts. False if there is nothing to drop.
 */
static bool drop_blamed(struct work *work, const struct build_round *round, bool notes_too)
{
    for (size_t i = 0; i < round->complaints.count; i++) {
        const struct complaint *complaint = &round->complaints.items[i];
        uint32_t f = map_get(&work->matrix->file_paths, complaint->path);
        /* An error within a template is the fault of the copy that uses it. */
        if (f != NOT_FOUND && work->boards[f] && (complaint->kind != COMPLAINT_NOTE || notes_too))
            switchboard_blame(work->boards[f], complaint->line, complaint->message,
                              complaint->kind == COMPLAINT_USE && !notes_too);
    }
    bool changed = false;
    for (size_t f = 0; f < work->matrix->files.count; f++)
        changed |= work->boards[f] && switchboard_settle(work->boards[f]);
    return changed;
}

/* Leaves as they are the functions with those counters, and with `macros` all that stand in one.
 * False if there is none. */
static bool drop_functions(struct work *work, struct ids counters, bool macros)
{
    bool changed = false;
    for (size_t f = 0; f < work->matrix->files.count; f++) {
        struct switchboard *board = work->boards[f];
        for (size_t i = 0; board && i < board->functions.count; i++) {
            struct switched_function *function = &board->functions.items[i];
            if (ids_contain(counters, function->counter) ||
                (macros && function->in_macro && function->width != WIDTH_NONE)) {
                function->width = WIDTH_NONE;
                changed = true;
            }
        }
        if (board && changed)
            switchboard_settle(board);
    }
    return changed;
}

/* Many copies make a function's frame large, so that a build which runs it may run out of stack. */
static bool drop_large_functions(struct arena *arena, struct work *work)
{
    struct ids large = { 0 };
    for (size_t f = 0; f < work->matrix->files.count; f++) {
        const struct switchboard *board = work->boards[f];
        size_t *bytes = board ? ARENA_ARRAY(arena, size_t, board->functions.count) : NULL;
        for (size_t i = 0; board && i < board->mutants.count; i++) {
            const struct switched_mutant *mutant = &board->mutants.items[i];
            if (mutant->width != WIDTH_NONE && mutant->function != NOT_FOUND &&
                (bytes[mutant->function] += mutant->end - mutant->start) > LARGE_FUNCTION_BYTES)
                ids_insert(arena, &large, board->functions.items[mutant->function].counter);
        }
    }
    return drop_functions(work, large, false);
}

static bool build_rounds(struct work *work, struct error *err)
{
    const struct instrument_request *request = work->request;
    bool ok = true, again = true;
    for (int number = 1; ok && again; number++) {
        struct build_round round = { .arena = arena_new(), .setting = work->memory.setting };
        ok = write_boards(work, err) &&
             (!request->build || request->build(request->context, &round, err)) &&
             workspace_keep(request->workspace, err);
        work->result->built = ok && !round.failure;
        work->result->failure = arena_strdup(request->arena, round.failure);
        /* A mutant in a function that the compiler evaluated would have to change the constant. An
         * error within a macro may be reported where that is used. */
        again = ok && round.failure && number < MAX_ROUNDS &&
                (drop_functions(work, round.evaluated, false) || drop_blamed(work, &round, false) ||
                 drop_blamed(work, &round, true) || drop_functions(work, (struct ids){ 0 }, true) ||
                 drop_large_functions(round.arena, work));
        arena_free(round.arena);
    }
    return ok;
}

static void take_board(const struct work *work, uint32_t f)
{
    struct arena *arena = work->request->arena;
    struct instrumented *result = work->result;
    const struct switchboard *board = work->boards[f];
    const char *path = work->matrix->files.items[f].path;
    last_build_note(work->last_build, f, path, board, work->blocks[f]);
    if (work->texts[f].data != board->source.data)
        LIST_PUSH(arena, &result->files, (struct rendered_file){ path, work->texts[f] });
    if (board->counter != NOT_FOUND)
        LIST_PUSH(arena, &result->line_counters, (struct line_counter){ board->counter, 0, path });
    for (size_t i = 0; i < board->functions.count; i++) {
        const struct switched_function *function = &board->functions.items[i];
        LIST_PUSH(arena, &result->line_counters,
                  (struct line_counter){ function->counter,
                                         ts_node_start_point(function->body).row + 1, path });
    }
    for (size_t i = 0; i < board->mutants.count; i++) {
        const struct switched_mutant *mutant = &board->mutants.items[i];
        if (mutant->problem && !work->request->keeps_unbuilt)
            result->rejections[mutant->index] =
                arena_printf(arena, "it does not build: %s", mutant->problem);
        /* What the build itself ran, such as a code generator, shapes the build. */
        if (mutant->width == WIDTH_NONE || work->memory.words->visits[mutant->counter])
            continue;
        bitset_add(result->switched, mutant->index);
        result->number_of[mutant->index] = mutant->number;
        result->counter_of[mutant->index] = mutant->counter;
    }
}

/* A test that enters the function around a mutant on disk counts as having reached it. */
static void mark_unswitched(const struct work *work, uint32_t m)
{
    struct instrumented *result = work->result;
    const struct matrix *matrix = work->matrix;
    const struct mutant *mutant = &matrix->mutants.items[m];
    for (size_t i = 0; !mutant->rejection && !result->rejections[m] && i < mutant->edits.count;
         i++) {
        const struct edit *edit = &mutant->edits.items[i];
        const struct switchboard *board = work->boards[edit->file];
        for (size_t k = 0; board && k < board->functions.count; k++) {
            const struct switched_function *function = &board->functions.items[k];
            if (ts_node_start_byte(function->node) <= edit->end &&
                edit->start < ts_node_end_byte(function->node))
                LIST_PUSH(work->request->arena, &result->line_counters,
                          (struct line_counter){ function->counter,
                                                 edit->site_first ? edit->site_first : edit->line,
                                                 matrix->files.items[edit->file].path });
        }
    }
}

bool instrument(const struct instrument_request *request, struct instrumented *result,
                struct error *err)
{
    const struct matrix *matrix = request->matrix;
    size_t count = matrix->mutants.count;
    struct arena *arena = arena_new();
    struct work work = { .request = request,
                         .matrix = matrix,
                         .result = result,
                         .arena = arena,
                         .boards = ARENA_ARRAY(arena, struct switchboard *, matrix->files.count),
                         .texts = ARENA_ARRAY(arena, struct bytes, matrix->files.count),
                         .blocks = ARENA_ARRAY(arena, struct counter_block, matrix->files.count),
                         .last_build = last_build_open(arena, request->last_build) };
    *result = (struct instrumented){ .switched = bitset_new(request->arena, count),
                                     .rejections = ARENA_ARRAY(request->arena, const char *, count),
                                     .number_of = ARENA_ARRAY(request->arena, uint32_t, count),
                                     .counter_of = ARENA_ARRAY(request->arena, uint32_t, count) };
    bool ok = open_boards(&work, err);
    recall_last_build(&work);
    ok = ok &&
         switch_memory_open(arena, path_join(arena, request->workspace->folder, "build-switch"),
                            result->counters, &work.memory, err) &&
         build_rounds(&work, err);
    for (uint32_t f = 0; ok && result->built && f < matrix->files.count; f++)
        if (work.boards[f])
            take_board(&work, f);
    for (uint32_t m = 0; ok && result->built && m < matrix->mutants.count; m++)
        if (!bitset_has(result->switched, m))
            mark_unswitched(&work, m);
    for (size_t f = 0; f < matrix->files.count; f++)
        if (work.boards[f])
            switchboard_close(work.boards[f]);
    last_build_close(work.last_build);
    switch_memory_close(&work.memory);
    arena_free(arena);
    return ok;
}
