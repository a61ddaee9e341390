#include "base/walk.h"

#include <string.h>

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool walk_next(struct walk *walk)
{
    if (!walk->tree)
        walk->tree =
            fts_open((char *[]){ (char *)walk->top, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    while (walk->tree && (walk->entry = fts_read(walk->tree))) {
        const FTSENT *entry = walk->entry;
        bool unread = entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR;
        walk->revisited = unread || entry->fts_info == FTS_DP;
        if (entry->fts_info == FTS_NS || (walk->revisited && !walk->revisits))
            continue;
        walk->path = entry->fts_path;
        walk->name = entry->fts_name;
        walk->below = entry->fts_level ? walk->path + strlen(walk->top) : "";
        walk->below += *walk->below == '/';
        walk->info = entry->fts_statp;
        walk->depth = (size_t)entry->fts_level;
        walk->unread = unread ? entry->fts_errno : 0;
        return true;
    }
    walk_close(walk);
    return false;
}

void walk_skip(struct walk *walk)
{
    if (walk->entry->fts_info == FTS_D)
        fts_set(walk->tree, walk->entry, FTS_SKIP);
}

void walk_close(struct walk *walk)
{
    if (walk->tree)
        fts_close(walk->tree);
    walk->tree = NULL;
}
