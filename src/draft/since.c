#include "draft/since.h"

#include "base/git.h"
#include "corpus/changes.h"

bool since_read(struct arena *arena, const struct project *project, const char *ref,
                struct bytes *diff, struct strings *added, struct error *err)
{
    struct changes changes;
    if (!changes_since(arena, project, ref, &changes, err))
        return false;
    for (size_t i = 0; i < changes.files.count; i++)
        if (changes.files.items[i].kind == CHANGE_ADDED)
            LIST_PUSH(arena, added, changes.files.items[i].path);
    return git_run(arena, project->root, diff, err, "diff-index", "--patch", "--find-renames",
                   "--relative", "--diff-filter=MR", changes.base, "--", "*.py", NULL);
}
