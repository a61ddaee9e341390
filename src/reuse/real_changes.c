#include "reuse/real_changes.h"

#include "base/file.h"
#include "syntax/digest.h"

/* Whether a line of code in that range belongs to a part that `other` lacks. */
static bool has_changed_code(const struct digest *digest, const struct digest *other,
                             uint32_t first, uint32_t count)
{
    for (size_t i = 0; i < digest->lines.count; i++) {
        const struct code_line *line = &digest->lines.items[i];
        /* A token such as a long string may run on into the range. */
        if (line->number >= first + count || line->last_number < first || !count)
            continue;
        bool found = false;
        for (size_t k = 0; k < other->lines.count && !found; k++)
            found = other->lines.items[k].unit == line->unit;
        if (!found)
            return true;
    }
    return false;
}

/* Where an added function starts like the next, as with "@Test", git may give it that one's line.
 */
static struct change_hunk align(struct change_hunk hunk, struct strings lines,
                                const struct digest *after)
{
    uint32_t last = hunk.first + hunk.count - 1;
    uint32_t split = hunk.old_count ? NOT_FOUND : digest_function_around(after, last);
    if (split == NOT_FOUND || last > lines.count || after->functions.items[split].last_line == last)
        return hunk;
    uint32_t start = after->functions.items[split].start_line;
    for (; hunk.first > 1 && hunk.first <= start && start <= last &&
           text_equal(lines.items[hunk.first - 2], lines.items[last - 1]);
         last--) {
        hunk.first--;
        hunk.old_first--;
    }
    return hunk;
}

static bool sift(struct arena *arena, struct syntax *syntax, const struct project *project,
                 const struct changes *changes, struct file_change *change, struct error *err)
{
    struct bytes old, now;
    if (change->whole || !change->hunks.count || !language_of(change->path, NULL) ||
        !file_read(arena, project_path(arena, project, change->path), &now, &(struct error){ 0 }))
        return true;
    if (!changes_old_content(arena, project, changes, change, &old, err))
        return false;
    struct digest before = digest_file(arena, syntax, change->path, old, false);
    struct digest after = digest_file(arena, syntax, change->path, now, false);
    if (!before.parsed || !after.parsed || before.examples != after.examples)
        return true;
    struct strings lines = text_split(arena, now.data, '\n');
    size_t kept = 0;
    for (size_t i = 0; i < change->hunks.count; i++) {
        struct change_hunk hunk = change->hunks.items[i];
        if (has_changed_code(&before, &after, hunk.old_first, hunk.old_count) ||
            has_changed_code(&after, &before, hunk.first, hunk.count))
            change->hunks.items[kept++] = align(hunk, lines, &after);
    }
    change->hunks.count = kept;
    return true;
}

bool real_changes_since(struct arena *arena, const struct project *project, const char *ref,
                        struct changes *changes, struct error *err)
{
    struct arena *scratch = arena_new();
    struct syntax *syntax = syntax_open();
    bool ok = changes_since(arena, project, ref, changes, err);
    for (size_t i = 0; ok && i < changes->files.count; i++, arena_reset(scratch))
        ok = sift(scratch, syntax, project, changes, &changes->files.items[i], err);
    syntax_close(syntax);
    arena_free(scratch);
    return ok;
}
