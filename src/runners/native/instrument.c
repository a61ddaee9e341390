#include "runners/native/instrument.h"

#include <string.h>

#include "base/file.h"
#include "switch/switch_memory.h"
#include "syntax/switchboard.h"

#define NOT_OURS ".*|vendor|third_party|third-party|thirdparty"

/* A round shows the errors of only those parts whose dependencies built. */
enum { MAX_ROUNDS = 40 };

struct work {
    struct suite *suite;
    const struct toolchain *toolchain;
    struct workspace *workspace;
    struct arena *arena;
    struct switchboard **boards; /* for each file of the matrix; may be NULL */
    struct bytes *texts;         /* likewise: what is on disk */
    struct map test_code;
    uint32_t counters;
    const char *import;
    struct switch_memory memory;
};

/* Files without mutants get counters too, or a test of them would seem to run no code. */
static bool open_board(struct work *work, uint32_t f, struct error *err)
{
    const struct source_file *file = &work->suite->matrix->files.items[f];
    const char *names = work->toolchain->languages;
    const struct language *language = language_of(file->path, names);
    struct bytes content = file->content;
    if (!language || !text_in_list(names, '|', language->name) ||
        path_matches(language->tests, file->path) ||
        map_get(&work->test_code, file->path) != NOT_FOUND)
        return true;
    if (!content.data) {
        if (path_matches(language->outside, file->path) || path_matches(NOT_OURS, file->path))
            return true;
        if (!file_read(work->suite->arena,
                       path_join(work->arena, work->workspace->root, file->path), &content, err))
            return false;
    }
    if (language->holds_tests && language->holds_tests(content))
        return true;
    work->boards[f] = switchboard_open(work->arena, language, content, &work->counters);
    work->texts[f] = content;
    return true;
}

static bool open_boards(struct work *work, const struct catalog *catalog, struct error *err)
{
    const struct matrix *matrix = work->suite->matrix;
    for (size_t i = 0; i < catalog->cases.count; i++)
        if (catalog->cases.items[i].test_code)
            map_put(work->arena, &work->test_code, catalog->cases.items[i].file, 0);
    for (uint32_t f = 0; f < matrix->files.count; f++)
        if (!open_board(work, f, err))
            return false;
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->origin != ORIGIN_GENERATED || mutant->rejection)
            continue;
        uint32_t f = mutant->edits.items->file;
        if (map_get(&work->test_code, matrix->files.items[f].path) != NOT_FOUND)
            mutant_reject(mutant, "it is in test code");
        else if (work->boards[f])
            switchboard_add(work->boards[f], m, *mutant->edits.items);
    }
    return true;
}

static bool write_boards(struct work *work, struct error *err)
{
    const struct matrix *matrix = work->suite->matrix;
    struct arena *scratch = arena_new();
    bool ok = true;
    for (uint32_t f = 0; ok && f < matrix->files.count; f++) {
        struct bytes old = work->texts[f];
        struct bytes text =
            work->boards[f] ? switchboard_render(scratch, work->boards[f], work->import) : old;
        if (!work->boards[f] || (text.size == old.size && !memcmp(text.data, old.data, old.size)))
            continue;
        work->texts[f] =
            (struct bytes){ arena_copy(work->suite->arena, text.data, text.size), text.size };
        ok = workspace_write(work->workspace, matrix->files.items[f].path, work->texts[f], err);
    }
    arena_free(scratch);
    return ok;
}

static struct switchboard *board_at(const struct work *work, const struct build *build,
                                    const char *path)
{
    const char *base = build->base ? build->base : build->tree.root;
    const char *real = path_real(build->arena, path_join(build->arena, base, path));
    const char *inside = real ? path_below(build->tree.root, real) : NULL;
    uint32_t f = inside ? map_get(&work->suite->matrix->file_paths, inside) : NOT_FOUND;
    return f == NOT_FOUND ? NULL : work->boards[f];
}

/* With `notes_too`, every line that the log names counts. False if there is nothing to drop. */
static bool drop_blamed(struct work *work, const struct build *build, bool notes_too)
{
    struct strings lines = text_split(build->arena, build->log, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct diagnostic found;
        struct switchboard *board = diagnostic_read(build->arena, lines.items[i], &found)
                                        ? board_at(work, build, found.path)
                                        : NULL;
        if (!board)
            continue;
        /* An error within a template is the fault of the copy that uses it. */
        bool uses =
            strstr(found.message, "required from here") || strstr(found.message, "requested here");
        if (found.is_error || uses || notes_too)
            switchboard_blame(board, found.line, found.message, !found.is_error && !notes_too);
    }
    bool changed = false;
    for (size_t f = 0; f < work->suite->matrix->files.count; f++)
        changed |= work->boards[f] && switchboard_settle(work->boards[f]);
    return changed;
}

static bool build_rounds(struct work *work, const struct build *model, bool *built,
                         struct error *err)
{
    bool ok = true, again = true;
    for (int round = 1; ok && again; round++) {
        struct build build = *model;
        build.arena = arena_new();
        build.tree.env = (struct strings){ 0 };
        strings_extend(build.arena, &build.tree.env, model->tree.env);
        LIST_PUSH(build.arena, &build.tree.env, work->memory.setting);
        ok = write_boards(work, err) && work->toolchain->build(&build, err) &&
             workspace_keep(work->workspace, err);
        *built = ok && !build.failed;
        again = ok && build.failed && round < MAX_ROUNDS &&
                (drop_blamed(work, &build, false) || drop_blamed(work, &build, true));
        if (ok && build.failed && !again)
            progress_warn(work->suite->progress,
                          "each mutant gets a build of its own, which is slow; with the switch %s",
                          build_reason(&build));
        arena_free(build.arena);
    }
    return ok;
}

static void take_board(const struct work *work, uint32_t f, struct instrumented *result)
{
    struct suite *suite = work->suite;
    const struct switchboard *board = work->boards[f];
    const char *path = suite->matrix->files.items[f].path;
    if (work->texts[f].data != board->source.data)
        LIST_PUSH(suite->arena, &result->files, (struct rendered_file){ path, work->texts[f] });
    for (size_t i = 0; i < board->functions.count; i++) {
        const struct switched_function *function = &board->functions.items[i];
        LIST_PUSH(suite->arena, &result->line_counters,
                  (struct line_counter){ function->counter,
                                         ts_node_start_point(function->body).row + 1, path });
    }
    for (size_t i = 0; i < board->mutants.count; i++) {
        const struct switched_mutant *mutant = &board->mutants.items[i];
        /* The reference engine takes no word of ours for it. */
        if (mutant->problem && !suite->reference)
            mutant_reject(&suite->matrix->mutants.items[mutant->number],
                          arena_printf(suite->arena, "it does not build: %s", mutant->problem));
        /* What the build itself ran, such as a code generator, shapes the build. */
        if (mutant->width == WIDTH_NONE || work->memory.words->visits[mutant->counter])
            continue;
        bitset_add(suite->switched, mutant->number);
        result->counter_of[mutant->number] = mutant->counter;
    }
}

/* A test that enters the function around a mutant on disk counts as having reached it. */
static void mark_unswitched(const struct work *work, uint32_t m, struct instrumented *result)
{
    const struct matrix *matrix = work->suite->matrix;
    const struct mutant *mutant = &matrix->mutants.items[m];
    for (size_t i = 0; !mutant->rejection && i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        const struct switchboard *board = work->boards[edit->file];
        for (size_t k = 0; board && k < board->functions.count; k++) {
            const struct switched_function *function = &board->functions.items[k];
            if (ts_node_start_byte(function->node) <= edit->end &&
                edit->start < ts_node_end_byte(function->node))
                LIST_PUSH(work->suite->arena, &result->line_counters,
                          (struct line_counter){ function->counter,
                                                 edit->site_first ? edit->site_first : edit->line,
                                                 matrix->files.items[edit->file].path });
        }
    }
}

bool instrument(struct suite *suite, const struct toolchain *toolchain, struct workspace *workspace,
                const struct build *model, struct instrumented *result, struct error *err)
{
    const struct matrix *matrix = suite->matrix;
    struct arena *arena = arena_new();
    struct work work = { .suite = suite,
                         .toolchain = toolchain,
                         .workspace = workspace,
                         .arena = arena,
                         .boards = ARENA_ARRAY(arena, struct switchboard *, matrix->files.count),
                         .texts = ARENA_ARRAY(arena, struct bytes, matrix->files.count),
                         .counters = (uint32_t)matrix->mutants.count };
    struct build setup = *model;
    *result = (struct instrumented){ .counter_of = ARENA_ARRAY(suite->arena, uint32_t,
                                                               matrix->mutants.count) };
    bool ok =
        open_boards(&work, model->catalog, err) &&
        switch_memory_open(arena, path_join(arena, workspace->folder, "build-switch"),
                           work.counters, &work.memory, err) &&
        (!toolchain->add_switch || toolchain->add_switch(&setup, workspace, &work.import, err)) &&
        build_rounds(&work, model, &result->built, err);
    result->counters = work.counters;
    for (uint32_t f = 0; ok && result->built && f < matrix->files.count; f++)
        if (work.boards[f])
            take_board(&work, f, result);
    for (uint32_t m = 0; ok && result->built && m < matrix->mutants.count; m++)
        if (!bitset_has(suite->switched, m))
            mark_unswitched(&work, m, result);
    for (size_t f = 0; f < matrix->files.count; f++)
        if (work.boards[f])
            switchboard_close(work.boards[f]);
    switch_memory_close(&work.memory);
    arena_free(arena);
    return ok;
}
