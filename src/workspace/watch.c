#include "workspace/watch.h"

#include <poll.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/file.h"

struct watch watch_open(enum watch_kind kind)
{
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    return (struct watch){ .fd = fd, .kind = kind, .blind = fd < 0 };
}

void watch_close(struct watch *watch)
{
    if (watch->fd >= 0)
        close(watch->fd);
    watch->fd = -1;
}

void watch_add(struct arena *arena, struct watch *watch, const char *path, const char *name)
{
    uint32_t changes = IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_CLOSE_WRITE;
    int number = inotify_add_watch(watch->fd, path, watch->kind == WATCH_OPENS ? IN_OPEN : changes);
    if (number < 0) {
        watch->blind = true;
        return;
    }
    while (watch->folders.count <= (size_t)number)
        LIST_PUSH(arena, &watch->folders, NULL);
    watch->folders.items[number] = name;
}

bool watch_take(struct watch *watch)
{
    char events[4096];
    bool happened = watch->blind;
    while (read(watch->fd, events, sizeof events) > 0)
        happened = true;
    return happened;
}

bool watch_has_news(const struct watch *watch)
{
    return watch->blind || poll(&(struct pollfd){ .fd = watch->fd, .events = POLLIN }, 1, 0) != 0;
}

bool watch_take_files(struct arena *arena, struct watch *watch, struct strings *files)
{
    alignas(struct inotify_event) char events[8192];
    bool whole = !watch->blind;
    for (ssize_t size; (size = read(watch->fd, events, sizeof events)) > 0;)
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            at += sizeof *event + event->len;
            if (event->mask & IN_Q_OVERFLOW)
                whole = false;
            else if (event->len && !(event->mask & IN_ISDIR) &&
                     (size_t)event->wd < watch->folders.count && watch->folders.items[event->wd])
                LIST_PUSH(arena, files,
                          path_join(arena, watch->folders.items[event->wd], event->name));
        }
    strings_sort(files);
    return whole;
}
