/* Mutants from the bugs that the project shipped: the source part of a bug-fix commit, reversed. */
#include <string.h>

#include "base/file.h"
#include "corpus/code.h"
#include "corpus/fixes.h"
#include "corpus/patch.h"
#include "corpus/source.h"
#include "model/edits.h"
#include "syntax/tokens.h"

/* For files in no language that killrate knows. */
#define TESTS_AND_PROSE "test|tests|spec|test_*|*_test.*|*_spec.*|*.test.*|*.md|*.rst|*.txt"

/* Of the three lines of context at each end of a hunk, the nearest must still be there. */
enum { ID_DIGITS = 12, FUZZ_LINES = 2 };

static const struct option options[] = {
    { .name = "history",
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .help = "reverse the last N bug-fix commits" },
    { .name = "fix-pattern",
      .kind = OPTION_TEXT,
      .value = "REGEX",
      .fallback = "\\b(fix(e[sd]|ing)?|(bug|hot)fix(es)?|bug|regression)\\b",
      .help = "what the message of a bug-fix commit matches" },
    { .name = "fix",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "COMMIT",
      .help = "also reverse this commit, whatever its message" },
    { 0 },
};

struct history {
    struct corpus *corpus;
    struct arena *scratch; /* for one commit */
    struct fixes fixes;
    struct ids code;    /* today's source files */
    struct map results; /* from a hash of the mutated code to the mutant that gives it */
};

/* Whether --source holds the path (or is not given and `unnamed`), and --exclude does not. */
static bool is_named(const struct history *history, const char *path, bool unnamed)
{
    const struct corpus *corpus = history->corpus;
    struct strings named = settings_list(corpus->settings, "source");
    struct strings excluded = settings_list(corpus->settings, "exclude");
    const char *full = project_path(history->scratch, corpus->project, path);
    bool wanted = unnamed && !named.count;
    for (size_t i = 0; i < named.count; i++)
        wanted |= path_below(named.items[i], full) != NULL;
    for (size_t i = 0; i < excluded.count; i++)
        wanted &= !path_matches(excluded.items[i], path);
    return wanted;
}

static bool is_source(const struct history *history, const char *path)
{
    const struct corpus *corpus = history->corpus;
    const struct language *language = language_of(path, corpus->languages);
    uint32_t file = map_get(&corpus->matrix->file_paths, path);
    if (text_starts_with(path, "../"))
        return false;
    if (!language)
        return is_named(history, path, false) && !path_matches(TESTS_AND_PROSE, path);
    if (project_has(corpus->project, path))
        return file != NOT_FOUND && ids_contain(history->code, file);
    return (!corpus->languages || text_in_list(corpus->languages, '|', language->name)) &&
           is_named(history, path, true) && !path_matches(language->tests, path) &&
           !path_matches(language->outside, path);
}

/* Keeps the changes to source files, under today's names. */
static bool keep_source_part(struct history *history, struct diff *diff, const char **problem,
                             struct error *err)
{
    size_t kept = 0;
    bool tests = false;
    for (size_t i = 0; i < diff->files.count; i++) {
        struct diff_file file = diff->files.items[i];
        const char *path = file.new_path ? file.new_path : file.old_path;
        if (!file.hunks.count)
            continue;
        if (file.new_path && !fixes_follow(&history->fixes, &path, err))
            return false;
        const struct language *language = language_of(path, history->corpus->languages);
        tests |= language && path_matches(language->tests, path);
        if (!is_source(history, path))
            continue;
        if (file.new_path && !project_has(history->corpus->project, path))
            *problem = arena_printf(history->corpus->matrix->arena,
                                    "it does not apply: '%s' no longer exists", path);
        file.old_path = file.old_path ? path : NULL;
        file.new_path = file.new_path ? path : NULL;
        diff->files.items[kept++] = file;
    }
    diff->files.count = kept;
    if (!kept)
        *problem = tests ? "it changes only tests, and no source" : "it changes no source";
    return true;
}

static bool hash_code(struct history *history, const char *path, struct bytes content,
                      uint64_t *hash, struct error *err)
{
    const struct language *language = language_of(path, history->corpus->languages);
    const struct outline *outline = NULL;
    if (language && !syntax_parse(history->corpus->syntax, language, content, &outline, err))
        return false;
    *hash = outline ? tokens_hash(outline) : hash_bytes(content.data, content.size, 0);
    return true;
}

/* No test can catch a corrected comment, and a cherry-picked fix is still one bug. */
static bool reject_idle(struct history *history, struct mutant *mutant, struct error *err)
{
    struct matrix *matrix = history->corpus->matrix;
    uint64_t result = 0;
    edits_sort(&mutant->edits);
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        const struct source_file *file = &matrix->files.items[edit->file];
        uint64_t before = 0, after;
        if (i && edit[-1].file == edit->file)
            continue;
        if ((file->content.data && !hash_code(history, file->path, file->content, &before, err)) ||
            !hash_code(history, file->path,
                       edits_apply(history->scratch, matrix, mutant->edits, edit->file), &after,
                       err))
            return false;
        if (before != after || edit->kind != EDIT_REPLACE)
            result = hash_text(file->path, result ^ after);
    }
    const char *key = arena_printf(matrix->arena, "%llx", (unsigned long long)result);
    uint32_t twin = map_get(&history->results, key);
    if (!result)
        mutant_reject(mutant, "it changes only comments or layout");
    else if (twin != NOT_FOUND)
        mutant_reject(mutant, arena_printf(matrix->arena, "it gives the same code as %s",
                                           matrix->mutants.items[twin].id));
    else
        map_put(matrix->arena, &history->results, key, (uint32_t)matrix->mutants.count);
    return true;
}

static bool add_fix(struct history *history, struct fix fix, struct error *err)
{
    struct arena *arena = history->corpus->matrix->arena;
    struct mutant mutant = { .id = arena_copy(arena, fix.commit, ID_DIGITS),
                             .class = "regression",
                             .origin = ORIGIN_HISTORY };
    struct diff diff;
    const char *problem = NULL;
    arena_reset(history->scratch);
    if (!fixes_diff(history->scratch, &history->fixes, fix, &diff, err) ||
        !keep_source_part(history, &diff, &problem, err))
        return FAIL_WRAP(err, "cannot read the commit %s", mutant.id);
    diff_reverse(&diff);
    if (problem)
        mutant_reject(&mutant, problem);
    else
        patch_land(history->corpus, &diff, FUZZ_LINES, &mutant);
    mutant.proof = fix.subject;
    return (mutant.rejection || reject_idle(history, &mutant, err)) &&
           corpus_add(history->corpus, mutant, err);
}

static bool find_fixes(struct history *history, struct error *err)
{
    const struct corpus *corpus = history->corpus;
    const char *pattern = settings_text(corpus->settings, "fix-pattern");
    size_t wanted = (size_t)settings_integer(corpus->settings, "history");
    if (!fixes_find(&history->fixes, pattern, wanted, err))
        return false;
    size_t found = history->fixes.all.count;
    if (history->fixes.shallow && !found) {
        error_set(err, ERROR_INPUT, "this is a shallow clone, and its history holds no bug fix");
        return FAIL_HINT(err,
                         "run 'git fetch --unshallow'; in CI, check out with 'fetch-depth: 0'");
    }
    if (history->fixes.shallow && found < wanted)
        progress_warn(corpus->progress,
                      "this shallow clone holds only %zu of the %zu fixes; 'git fetch --unshallow' "
                      "gets the older history",
                      found, wanted);
    if (!found && !corpus->defaults) {
        error_set(err, ERROR_INPUT, "found no bug-fix commit: no message matches '%s'", pattern);
        return FAIL_HINT(err, "say how this project words its fixes with --fix-pattern REGEX");
    }
    if (!found)
        progress_warn(corpus->progress, "found no bug-fix commit; see --fix-pattern");
    return true;
}

static bool load(struct corpus *corpus, struct error *err)
{
    struct strings named = settings_list(corpus->settings, "fix");
    bool search = settings_given(corpus->settings, "history");
    if (!search && !named.count)
        return true;
    struct history history = { .corpus = corpus, .scratch = arena_new() };
    bool ok = fixes_open(corpus->matrix->arena, corpus->project, &history.fixes, err) &&
              (!search || find_fixes(&history, err)) && code_find(corpus, &history.code, err);
    for (size_t i = 0; ok && i < named.count; i++)
        ok = fixes_name(&history.fixes, named.items[i], err);
    for (size_t i = 0; ok && i < history.fixes.all.count; i++)
        ok = add_fix(&history, history.fixes.all.items[i], err);
    arena_free(history.scratch);
    return ok;
}

const struct source source_history = { .options = options, .named_by = "history", .load = load };
