#include "draft/stage.h"

#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/json.h"

#define PYTEST_FILES "test_*.py|*_test.py"

const struct option stage_options[] = {
    { .name = "stage", .kind = OPTION_PATH, .value = "DIR", .help = "files to add to each copy" },
    { 0 },
};

bool stage_choose_runner(const struct project *project, const struct settings *settings,
                         const struct runner **runner, struct error *err)
{
    if (!runner_choose(project, settings, runner, err) && settings_given(settings, "runner"))
        return false;
    /* A project may have no tests yet. */
    for (const struct runner *const *other = runners; !*runner && *other; other++)
        if (text_equal((*other)->name, "pytest"))
            *runner = *other;
    if (*runner && text_in_list("pytest|properties", '|', (*runner)->name)) {
        *err = (struct error){ 0 };
        return true;
    }
    error_set(err, ERROR_INPUT,
              "draft writes pytest tests and bench properties, not tests for '%s'",
              *runner ? (*runner)->name : "this project");
    return FAIL_HINT(err, "write the tests another way, and judge them with 'killrate admit'");
}

static bool open_staged(struct worker *worker, struct error *err)
{
    const struct suite *suite = worker->suite;
    const char *folder = settings_text(suite->settings, "stage");
    const struct runner *runner;
    struct strings files;
    if (!project_list_files(worker->arena, folder, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        struct bytes content;
        if (!file_read(worker->arena, path_join(worker->arena, folder, files.items[i]), &content,
                       err) ||
            !workspace_write(worker->workspace, files.items[i], content, err))
            return false;
    }
    return stage_choose_runner(suite->project, suite->settings, &runner, err) &&
           (!runner->open || runner->open(worker, err));
}

struct runner stage_runner(const struct runner *runner)
{
    struct runner staged = *runner;
    staged.open = open_staged;
    return staged;
}

/* The project's files and folders that the runner's arguments name. */
static struct strings named_paths(struct arena *arena, const struct project *project,
                                  struct strings passed)
{
    struct strings paths = { 0 };
    for (size_t i = 0; i < passed.count; i++) {
        const char *argument = passed.items[i], *node = strstr(argument, "::");
        const char *name =
            arena_copy(arena, argument, node ? (size_t)(node - argument) : strlen(argument));
        const char *full = path_normalize(arena, project_path(arena, project, name));
        if (*name && (file_is_folder(full) || (text_ends_with(name, ".py") && file_exists(full))))
            strings_add(arena, &paths, path_below(project->root, full), NULL);
    }
    return paths;
}

static bool any_holds(struct strings folders, const char *path)
{
    for (size_t i = 0; i < folders.count; i++)
        if (!*folders.items[i] || path_below(folders.items[i], path))
            return true;
    return false;
}

const char *stage_neighbour(struct arena *arena, const struct subject *subject,
                            struct strings passed)
{
    const struct matrix *matrix = subject->matrix;
    struct strings named = named_paths(arena, subject->project, passed);
    const char *best = NULL;
    int best_score = 0;
    for (size_t f = 0; f < matrix->files.count; f++) {
        const char *path = matrix->files.items[f].path;
        if (!path_matches(PYTEST_FILES, path_name(path)) || path_matches(".*", path))
            continue;
        bool about = false;
        for (size_t i = 0; i < subject->files.count; i++) {
            const char *name = path_name(matrix->files.items[subject->files.items[i].file].path);
            about |= strstr(path_name(path), arena_copy(arena, name, strcspn(name, "."))) != NULL;
        }
        int score = 1 + about + 2 * path_matches("/tests|/test", path) + 4 * any_holds(named, path);
        if (score > best_score) {
            best = path;
            best_score = score;
        }
    }
    return best;
}

/* A JSON string is a Python string too. */
static void add_load(struct arena *arena, struct buffer *out, const struct candidates *candidates,
                     const struct candidate *candidate)
{
    struct json_writer source = { 0 };
    json_put_text(&source, NULL, candidates_source(arena, candidates, candidate->needs));
    buffer_printf(out, "\n%s = _killrate_load(\"%s\", %s, %s)\n", candidate->name, candidate->name,
                  text_trim(buffer_finish(&source.text, arena)),
                  candidates->bench ? "dict(globals())" : "globals()");
}

static bool write_staged(struct arena *arena, const char *folder, const char *path,
                         struct buffer *text, struct error *err)
{
    bool ok = file_replace(path_join(arena, folder, path), text->bytes, text->size, err);
    buffer_free(text);
    return ok;
}

static bool write_properties(struct arena *arena, const struct subject *subject,
                             struct candidates *candidates, const char *folder, struct error *err)
{
    struct bytes bench;
    struct buffer text = { 0 };
    if (!file_read(arena, project_path(arena, subject->project, BENCH_PROPERTIES), &bench, err))
        return false;
    buffer_add(&text, bench.data, bench.size);
    buffer_printf(&text, "\n\n%s", embedded_get("adapters/python/draft_loader.py").data);
    for (size_t i = 0; i < candidates->all.count; i++) {
        candidates->all.items[i].file = BENCH_PROPERTIES;
        if (!candidates->all.items[i].drop)
            add_load(arena, &text, candidates, &candidates->all.items[i]);
    }
    return write_staged(arena, folder, BENCH_PROPERTIES, &text, err);
}

/* Each gets a file beside the project's own tests, and so their conftest.py and import path. */
bool stage_write(struct arena *arena, const struct subject *subject, struct candidates *candidates,
                 const char *folder, struct strings *passed, struct error *err)
{
    if (subject->bench)
        return write_properties(arena, subject, candidates, folder, err);
    const char *neighbour = stage_neighbour(arena, subject, *passed);
    struct strings named = named_paths(arena, subject->project, *passed);
    for (size_t i = 0; i < candidates->all.count; i++) {
        struct candidate *candidate = &candidates->all.items[i];
        if (candidate->drop)
            continue;
        /* The name fits both of pytest's usual patterns. */
        candidate->file = path_join(arena, neighbour ? path_folder(arena, neighbour) : "",
                                    arena_printf(arena, "test_killrate_draft_%zu_test.py", i + 1));
        struct buffer text = { 0 };
        buffer_add_text(&text, embedded_get("adapters/python/draft_loader.py").data);
        add_load(arena, &text, candidates, candidate);
        if (!write_staged(arena, folder, candidate->file, &text, err))
            return false;
        if (named.count && !any_holds(named, candidate->file))
            LIST_PUSH(arena, passed, candidate->file);
    }
    return true;
}
