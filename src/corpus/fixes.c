#include "corpus/fixes.h"

#include <regex.h>
#include <string.h>

#include "base/file.h"
#include "base/git.h"

/* The mark gives an empty subject a line too. */
#define FIX_FORMAT "--format=>%s"

bool fixes_open(struct arena *arena, const struct project *project, struct fixes *fixes,
                struct error *err)
{
    *fixes = (struct fixes){ .arena = arena, .project = project };
    struct bytes answer;
    if (!project->in_git) {
        error_set(err, ERROR_INPUT, "'%s' is not in a git repository, so it has no history",
                  project->root);
        return FAIL_HINT(err, "run killrate in a clone of the project, or leave out --history");
    }
    if (!git_run(arena, project->root, &answer, err, "rev-parse", "--is-shallow-repository", NULL))
        return false;
    fixes->shallow = text_starts_with(answer.data, "true");
    if (git_run(arena, project->root, &answer, err, "rev-parse", "--verify", "HEAD", NULL))
        return true;
    if (err->kind == ERROR_INTERRUPTED)
        return false;
    error_set(err, ERROR_INPUT, "the git repository has no commits yet, so it has no history");
    return FAIL_HINT(err, "leave out --history");
}

/* Reads a line "commit HASH" and a line of subject for each commit. */
static void add_listed(struct fixes *fixes, struct bytes answer)
{
    struct strings lines = text_split(fixes->arena, answer.data, '\n');
    for (size_t i = 0; i + 1 < lines.count; i += 2) {
        struct fix fix = { lines.items[i] + strlen("commit "), lines.items[i + 1] + 1 };
        bool known = false;
        for (size_t k = 0; k < fixes->all.count; k++)
            known |= text_equal(fixes->all.items[k].commit, fix.commit);
        if (!known)
            LIST_PUSH(fixes->arena, &fixes->all, fix);
    }
}

bool fixes_find(struct fixes *fixes, const char *pattern, size_t count, struct error *err)
{
    struct arena *arena = fixes->arena;
    regex_t compiled;
    int problem = regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (problem) {
        char reason[128];
        regerror(problem, &compiled, reason, sizeof reason);
        error_set(err, ERROR_INPUT, "--fix-pattern cannot be '%s': %s", pattern, reason);
        return FAIL_HINT(err, "give an extended regular expression, such as '^fix|BUG-[0-9]+'");
    }
    regfree(&compiled);
    struct bytes answer;
    /* A commit without a parent, as at the edge of a shallow clone, seems to add every file. */
    if (!git_run(arena, fixes->project->root, &answer, err, "rev-list", FIX_FORMAT,
                 "--encoding=UTF-8", "--date-order", "--min-parents=1", "--max-parents=1",
                 "--extended-regexp", "--regexp-ignore-case",
                 arena_printf(arena, "--grep=%s", pattern),
                 arena_printf(arena, "--max-count=%zu", count < INT32_MAX ? count : INT32_MAX),
                 "HEAD", "--", ".", NULL))
        return false;
    add_listed(fixes, answer);
    return true;
}

bool fixes_name(struct fixes *fixes, const char *revision, struct error *err)
{
    struct bytes answer;
    bool known = git_run(fixes->arena, fixes->project->root, &answer, err, "rev-list", FIX_FORMAT,
                         "--encoding=UTF-8", "--no-walk", "--min-parents=1", "--end-of-options",
                         revision, "--", NULL);
    if (known && answer.size) {
        add_listed(fixes, answer);
        return true;
    }
    if (!known && err->kind == ERROR_INTERRUPTED)
        return false;
    error_set(err, ERROR_INPUT, "'%s' is not a commit with a parent in this repository", revision);
    return FAIL_HINT(err, fixes->shallow ? "this clone is shallow: run 'git fetch --unshallow'"
                                         : "'killrate mutants --history 20' lists recent fixes");
}

bool fixes_diff(struct arena *arena, const struct fixes *fixes, struct fix fix, struct diff *diff,
                struct error *err)
{
    const struct project *project = fixes->project;
    struct bytes text;
    if (!git_run(arena, project->top, &text, err, "diff-tree", "-r", "--patch", "--find-renames",
                 arena_printf(arena, "%s^", fix.commit), fix.commit, "--", NULL) ||
        !diff_parse(arena, fix.commit, text, diff, err))
        return false;
    for (size_t i = 0; i < diff->files.count; i++) {
        const char **paths[] = { &diff->files.items[i].old_path, &diff->files.items[i].new_path };
        for (size_t k = 0; k < COUNT_OF(paths); k++)
            if (*paths[k])
                *paths[k] =
                    path_relative(arena, project->root, path_join(arena, project->top, *paths[k]));
    }
    return true;
}

/* Reads a status and two paths for each rename. */
static void add_renames(struct fixes *fixes, struct bytes answer)
{
    struct strings parts = git_split(fixes->arena, answer);
    for (size_t i = 0; i + 2 < parts.count; i += 3)
        for (size_t k = 1; k <= 2; k++)
            LIST_PUSH(
                fixes->arena, &fixes->renames,
                path_relative(fixes->arena, fixes->project->root,
                              path_join(fixes->arena, fixes->project->top, parts.items[i + k])));
}

/* Those since the common ancestor of the fixes, and those that are only staged. */
static bool load_renames(struct fixes *fixes, struct error *err)
{
    const char *top = fixes->project->top;
    const char *oldest = fixes->all.items[0].commit;
    for (size_t i = 1; i < fixes->all.count; i++) {
        struct bytes base;
        struct error unrelated;
        if (git_run(fixes->arena, top, &base, &unrelated, "merge-base", oldest,
                    fixes->all.items[i].commit, NULL))
            oldest = text_trim(arena_strdup(fixes->arena, base.data));
    }
    struct bytes committed, staged;
    if (!git_run(fixes->arena, top, &committed, err, "log", "--no-show-signature", "--format=",
                 "-z", "--name-status", "--find-renames", "--diff-filter=R", "--topo-order",
                 "--reverse", arena_printf(fixes->arena, "%s..HEAD", oldest), "--", NULL) ||
        !git_run(fixes->arena, top, &staged, err, "diff-index", "-z", "--name-status",
                 "--find-renames", "--diff-filter=R", "HEAD", "--", NULL))
        return false;
    add_renames(fixes, committed);
    add_renames(fixes, staged);
    fixes->renames_known = true;
    return true;
}

bool fixes_follow(struct fixes *fixes, const char **path, struct error *err)
{
    if (project_has(fixes->project, *path))
        return true;
    if (!fixes->renames_known && !load_renames(fixes, err))
        return false;
    for (size_t i = 0; i < fixes->renames.count; i += 2)
        if (text_equal(fixes->renames.items[i], *path))
            *path = fixes->renames.items[i + 1];
    return true;
}
