#include "runners/jvm/switched_classes.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

/* These change where a function can end or what it throws. javac then objects to other lines than
 * the mutant's, or behind the switch to none. Each does so only if its function has the text. */
static const struct {
    const char *operator, *text;
} flow_changes[] = {
    { "remove-raise", "" }, { "wrong-exception", "catch" }, { "loop-exit", "(true)" },
    { "loop-exit", ";;" },  { "loop-exit", "; ;" },         { "loop-exit", "do {" },
};

/* The hashes of one source's text: as it last compiled, and as it was last given to javac. */
struct source {
    uint64_t compiled, tried;
};

struct compiling {
    struct overlay *overlay;
    struct workspace *copy;
    const char *output;
    struct source *sources; /* for each file of the matrix */
};

static bool changes_flow(const struct matrix *matrix, const struct mutant *mutant)
{
    if (mutant->origin != ORIGIN_GENERATED || mutant->rejection)
        return false;
    const struct edit *edit = mutant->edits.items;
    const struct source_file *file = &matrix->files.items[edit->file];
    size_t size = edit->unit_end ? edit->unit_end - edit->unit_start : file->content.size;
    for (size_t i = 0; text_ends_with(file->path, ".java") && i < COUNT_OF(flow_changes); i++)
        if (text_equal(mutant->operator, flow_changes[i].operator) &&
            memmem(file->content.data + edit->unit_start, size, flow_changes[i].text,
                   strlen(flow_changes[i].text)))
            return true;
    return false;
}

static bool reject_broken_flow(struct overlay *overlay, struct error *err)
{
    struct workspace *workspace = overlay->worker->workspace;
    struct matrix *matrix = overlay->worker->suite->matrix;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        struct mutant *mutant = &matrix->mutants.items[m];
        if (!changes_flow(matrix, mutant))
            continue;
        if (!workspace_apply(workspace, matrix, mutant, err) ||
            !overlay_update(overlay, mutant, err))
            return false;
        if (overlay->refusal)
            mutant_reject(mutant, overlay->refusal);
    }
    return workspace_apply(workspace, matrix, NULL, err) && overlay_update(overlay, NULL, err);
}

static void read_complaints(const struct compiling *work, const char *output,
                            struct build_round *round)
{
    static const char error[] = ": error: ";
    struct arena *arena = round->arena;
    struct strings lines = text_split(arena, output, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *path = path_below(work->copy->root, lines.items[i]);
        const char *colon = path ? strstr(path, ".java:") : NULL;
        if (!colon || !strstr(colon, error))
            continue;
        colon += strlen(".java");
        round->failure = round->failure ? round->failure : path;
        LIST_PUSH(arena, &round->complaints,
                  (struct complaint){ arena_copy(arena, path, (size_t)(colon - path)),
                                      strstr(colon, error) + strlen(error),
                                      (uint32_t)strtoul(colon + 1, NULL, 10), COMPLAINT_ERROR });
    }
    round->failure = round->failure ? round->failure : text_last_lines(arena, output, 5);
}

/* Each file is compiled against the clean classes, so it needs none of the others. */
static bool compile_files(struct compiling *work, const struct source_set *set, struct ids files,
                          struct build_round *round, bool *refused, struct error *err)
{
    const struct matrix *matrix = work->overlay->worker->suite->matrix;
    struct arena *arena = round->arena;
    struct strings arguments = { 0 };
    const char *refusal = NULL;
    strings_add(arena, &arguments, "-Xmaxerrs", "1000000", "-XDshould-stop.ifError=FLOW", NULL);
    for (size_t i = 0; i < files.count; i++)
        LIST_PUSH(arena, &arguments,
                  path_join(arena, work->copy->root, matrix->files.items[files.items[i]].path));
    if (files.count && !overlay_compile(work->overlay, set, build_overlay(arena, work->output, set),
                                        arguments, &refusal, err))
        return false;
    for (size_t i = 0; !refusal && i < files.count; i++)
        work->sources[files.items[i]].compiled = work->sources[files.items[i]].tried;
    if (refusal)
        read_complaints(work, refusal, round);
    *refused = refusal;
    return true;
}

/* One error keeps javac from writing any class, so the files that had errors go first. */
static bool compile_set(struct compiling *work, const struct source_set *set,
                        struct build_round *round, struct error *err)
{
    const struct jvm_build *build = work->overlay->build;
    const struct matrix *matrix = work->overlay->worker->suite->matrix;
    struct arena *arena = round->arena;
    struct ids changed = { 0 }, waiting = { 0 };
    for (uint32_t f = 0; f < matrix->files.count; f++) {
        const char *path = matrix->files.items[f].path;
        struct source *source = &work->sources[f];
        if (!source->compiled ||
            !build_set_compiles(build, set, path_join(arena, build->root, path)))
            continue;
        uint64_t hash = file_hash(path_join(arena, work->copy->root, path));
        if (hash != source->compiled)
            LIST_PUSH(arena, hash == source->tried ? &waiting : &changed, f);
        source->tried = hash;
    }
    bool refused;
    return compile_files(work, set, changed, round, &refused, err) &&
           (refused || compile_files(work, set, waiting, round, &refused, err));
}

static bool install(struct compiling *work, struct build_round *round, struct error *err)
{
    const struct jvm_build *build = work->overlay->build;
    struct arena *arena = round->arena;
    for (size_t s = 0; !round->failure && s < build->sets.count; s++) {
        const struct source_set *set = &build->sets.items[s];
        struct strings arguments = { 0 };
        strings_add(arena, &arguments, "patch",
                    build_rebase(arena, build, work->copy->top, set->classes),
                    build_overlay(arena, work->output, set), NULL);
        if (!overlay_ask(work->overlay, arguments, &round->failure, err))
            return false;
    }
    return true;
}

static bool build_once(void *context, struct build_round *round, struct error *err)
{
    struct compiling *work = context;
    const struct jvm_build *build = work->overlay->build;
    for (size_t s = 0; s < build->sets.count; s++)
        if (!compile_set(work, &build->sets.items[s], round, err))
            return false;
    return install(work, round, err);
}

bool switched_classes_build(struct overlay *overlay, struct workspace *copy,
                            struct instrumented *result, struct error *err)
{
    const struct suite *suite = overlay->worker->suite;
    const struct matrix *matrix = suite->matrix;
    struct arena *scratch = overlay->worker->scratch;
    struct compiling work = { overlay, copy, path_join(scratch, copy->folder, "classes"),
                              ARENA_ARRAY(scratch, struct source, matrix->files.count) };
    for (size_t f = 0; f < matrix->files.count; f++)
        if (text_ends_with(matrix->files.items[f].path, ".java"))
            work.sources[f].compiled =
                file_hash(path_join(scratch, copy->root, matrix->files.items[f].path));
    struct instrument_request request = { .arena = suite->arena,
                                          .matrix = matrix,
                                          .workspace = copy,
                                          .languages = "java",
                                          .keeps_unbuilt = suite->reference,
                                          .last_build = suite->last_build,
                                          .build = build_once,
                                          .context = &work };
    return reject_broken_flow(overlay, err) && instrument(&request, result, err);
}
