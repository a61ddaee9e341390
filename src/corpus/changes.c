#include "corpus/changes.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/git.h"

#define FETCH_HINT "run 'git fetch --unshallow'; in GitHub Actions, check out with 'fetch-depth: 0'"

static bool is_shallow(struct arena *arena, const char *top)
{
    struct bytes answer;
    struct error ignored;
    return git_run(arena, top, &answer, &ignored, "rev-parse", "--is-shallow-repository", NULL) &&
           text_starts_with(answer.data, "true");
}

static bool find_base(struct arena *arena, const struct project *project, const char *ref,
                      const char **base, struct error *err)
{
    if (!project->in_git) {
        error_set(err, ERROR_INPUT, "cannot compare with '%s': '%s' is not in a git repository",
                  ref, project->root);
        return FAIL_HINT(err, "run this in a git checkout, or leave out --since");
    }
    const char *top = project->top;
    struct bytes answer;
    if (!git_run(arena, top, &answer, err, "rev-parse", "--git-dir", NULL))
        return FAIL_WRAP(err, "cannot compare with '%s'", ref);
    if (!git_run(arena, top, &answer, err, "rev-parse", "--verify", "--quiet", "--end-of-options",
                 arena_printf(arena, "%s^{commit}", ref), NULL)) {
        if (err->kind == ERROR_INTERRUPTED)
            return false;
        bool shallow = is_shallow(arena, top);
        error_set(err, ERROR_INPUT, "git knows no commit '%s' in %s'%s'", ref,
                  shallow ? "the shallow clone " : "", top);
        return FAIL_HINT(err, shallow ? FETCH_HINT
                                      : "name one branch, tag or commit, such as origin/main or "
                                        "HEAD~1, and fetch it first if it is remote");
    }
    const char *commit = text_trim(arena_strdup(arena, answer.data));
    if (!git_run(arena, top, &answer, err, "merge-base", commit, "HEAD", NULL)) {
        if (err->kind == ERROR_INTERRUPTED)
            return false;
        bool shallow = is_shallow(arena, top);
        error_set(err, ERROR_INPUT, "'%s' and HEAD have no commit in common%s", ref,
                  shallow ? " in this shallow clone" : "");
        return FAIL_HINT(err, shallow ? FETCH_HINT : "name a commit that this branch started from");
    }
    *base = text_trim(arena_strdup(arena, answer.data));
    return true;
}

/* Reads "12" or "12,3", and returns what follows. */
static const char *read_range(const char *text, uint32_t *first, uint32_t *count)
{
    char *end;
    *first = (uint32_t)strtoul(text, &end, 10);
    *count = *end == ',' ? (uint32_t)strtoul(end + 1, &end, 10) : 1;
    return end;
}

static void read_header(struct arena *arena, const char *line, size_t size,
                        struct file_change *change)
{
    static const char from[] = "rename from ", to[] = "rename to ", hunk_mark[] = "@@ -";
    if (text_starts_with(line, hunk_mark)) {
        struct change_hunk hunk;
        const char *rest = read_range(line + strlen(hunk_mark), &hunk.old_first, &hunk.old_count);
        read_range(rest + strspn(rest, " +"), &hunk.first, &hunk.count);
        LIST_PUSH(arena, &change->hunks, hunk);
    } else if (text_starts_with(line, from)) {
        change->kind = CHANGE_RENAMED;
        change->old_path = git_unquote(arena, line + strlen(from), size - strlen(from));
    } else if (text_starts_with(line, to)) {
        change->path = git_unquote(arena, line + strlen(to), size - strlen(to));
    } else if (text_starts_with(line, "new file") || text_starts_with(line, "deleted file")) {
        change->kind = *line == 'n' ? CHANGE_ADDED : CHANGE_DELETED;
        change->whole = true;
    } else if (text_starts_with(line, "Binary files ")) {
        change->whole = true;
    }
}

/* With no context, each line of content starts with a sign, so none can pass for a header. */
static void read_patch(struct arena *arena, struct bytes patch, struct changes *changes)
{
    static const char mark[] = "diff --git ";
    for (size_t at = 0; at < patch.size;) {
        const char *line = patch.data + at, *end = memchr(line, '\n', patch.size - at);
        size_t size = end ? (size_t)(end - line) : patch.size - at;
        if (text_starts_with(line, mark)) {
            /* The name stands twice, unless "rename" lines follow. */
            const char *path = git_unquote(arena, line + strlen(mark), (size - strlen(mark)) / 2);
            LIST_PUSH(arena, &changes->files,
                      (struct file_change){ .path = path, .old_path = path });
        } else if (changes->files.count) {
            read_header(arena, line, size, &changes->files.items[changes->files.count - 1]);
        }
        at += size + 1;
    }
}

static int compare_changes(const void *a, const void *b)
{
    return strcmp(((const struct file_change *)a)->path, ((const struct file_change *)b)->path);
}

static const char *from_root(struct arena *arena, const struct project *project, const char *path)
{
    return path_relative(arena, project->root, path_join(arena, project->top, path));
}

/* A file that became a link, or left the index but not the disk, is listed as deleted and added. */
static void index_changes(struct arena *arena, const struct project *project,
                          struct changes *changes)
{
    struct file_change *all = changes->files.items;
    for (size_t i = 0; i < changes->files.count; i++) {
        all[i].path = from_root(arena, project, all[i].path);
        all[i].old_path = from_root(arena, project, all[i].old_path);
    }
    sort_items(all, changes->files.count, sizeof *all, compare_changes);
    size_t kept = 0;
    for (size_t i = 0; i < changes->files.count; i++) {
        if (kept && text_equal(all[kept - 1].path, all[i].path)) {
            all[kept - 1].kind = CHANGE_EDITED;
            continue;
        }
        map_put(arena, &changes->paths, all[i].path, (uint32_t)kept);
        all[kept++] = all[i];
    }
    changes->files.count = kept;
}

bool changes_since(struct arena *arena, const struct project *project, const char *ref,
                   struct changes *changes, struct error *err)
{
    *changes = (struct changes){ 0 };
    struct bytes patch, untracked;
    /* Unlike 'git diff', this reads none of the user's diff settings and never writes the index. */
    if (!find_base(arena, project, ref, &changes->base, err) ||
        !git_run(arena, project->top, &patch, err, "diff-index", "--patch", "--unified=0",
                 "--find-renames", "--no-prefix", changes->base, "--", NULL) ||
        !git_run(arena, project->top, &untracked, err, "ls-files", "-z", "--others",
                 "--exclude-standard", NULL))
        return false;
    read_patch(arena, patch, changes);
    struct strings paths = git_split(arena, untracked);
    for (size_t i = 0; i < paths.count; i++)
        if (!path_matches("__pycache__|" PROJECT_CACHE, paths.items[i]))
            LIST_PUSH(arena, &changes->files,
                      (struct file_change){ .kind = CHANGE_ADDED,
                                            .path = paths.items[i],
                                            .old_path = paths.items[i],
                                            .whole = true });
    index_changes(arena, project, changes);
    return true;
}

const struct file_change *changes_find(const struct changes *changes, const char *path)
{
    uint32_t place = path ? map_get(&changes->paths, path) : NOT_FOUND;
    return place == NOT_FOUND ? NULL : &changes->files.items[place];
}

bool change_touches(const struct file_change *change, uint32_t first, uint32_t last)
{
    for (size_t i = 0; change && i < change->hunks.count; i++) {
        struct change_hunk hunk = change->hunks.items[i];
        uint32_t hunk_last = hunk.count ? hunk.first + hunk.count - 1 : hunk.first + 1;
        if (hunk.first <= last && first <= hunk_last)
            return true;
    }
    return change && change->whole;
}

bool changes_touch_mutant(const struct changes *changes, const struct matrix *matrix,
                          const struct mutant *mutant)
{
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct source_file *file = &matrix->files.items[mutant->edits.items[i].file];
        const struct file_change *change = changes_find(changes, file->path);
        if (!change)
            continue;
        const struct edit *edit = &mutant->edits.items[i];
        uint32_t last = edit->line;
        for (size_t at = edit->start; file->content.data && at + 1 < edit->end; at++)
            last += file->content.data[at] == '\n';
        if (change_touches(change, edit->line, last))
            return true;
    }
    return false;
}

bool changes_old_content(struct arena *arena, const struct project *project,
                         const struct changes *changes, const struct file_change *change,
                         struct bytes *content, struct error *err)
{
    *content = (struct bytes){ "", 0 };
    return change->kind == CHANGE_ADDED ||
           git_run(arena, project->root, content, err, "cat-file", "--filters",
                   arena_printf(arena, "%s:./%s", changes->base, change->old_path), NULL);
}
