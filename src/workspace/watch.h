/* watch.h: tells whether, or which, files in a set of folders were changed or opened. */
#ifndef KILLRATE_WORKSPACE_WATCH_H
#define KILLRATE_WORKSPACE_WATCH_H

#include "base/text.h"

enum watch_kind { WATCH_CHANGES, WATCH_OPENS };

struct watch {
    int fd; /* inotify's; readable once something happened */
    enum watch_kind kind;
    bool blind;             /* the kernel refused: anything may have happened at any time */
    struct strings folders; /* the name given to each, by inotify's number for it; gaps are NULL */
};

struct watch watch_open(enum watch_kind kind);
void watch_close(struct watch *watch);
/* Watches the folder at `path`, but not those below it. */
void watch_add(struct arena *arena, struct watch *watch, const char *path, const char *name);
/* Whether anything happened since the last call. */
bool watch_take(struct watch *watch);
/* The same, but it stays for the next call. */
bool watch_has_news(const struct watch *watch);
/* Adds the files concerned since the last call, as the folder's name and theirs. False if some may
 * be missing. */
bool watch_take_files(struct arena *arena, struct watch *watch, struct strings *files);

#endif
