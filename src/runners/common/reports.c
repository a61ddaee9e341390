#include "runners/common/reports.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* Changes whenever the file is written. */
static const char *signature(struct arena *arena, const char *path)
{
    struct stat info = { 0 };
    stat(path, &info);
    return arena_printf(arena, "%s %llu %lld %lld.%ld", path, (unsigned long long)info.st_ino,
                        (long long)info.st_size, (long long)info.st_ctim.tv_sec,
                        info.st_ctim.tv_nsec);
}

/* A wide pattern may also match a file such as pom.xml, which the command needs. */
static bool looks_like_report(const char *path)
{
    char head[1024];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = fd < 0 ? -1 : read(fd, head, sizeof head);
    if (fd >= 0)
        close(fd);
    return size > 0 && memmem(head, (size_t)size, "<testsuite", strlen("<testsuite"));
}

struct reports reports_before(struct arena *arena, const char *folder, const char *pattern,
                              const char *disposable)
{
    struct reports reports = { folder, pattern, { 0 } };
    struct strings paths = pattern_find_files(arena, folder, pattern);
    const char *ours = disposable ? path_real(arena, disposable) : NULL;
    for (size_t i = 0; i < paths.count; i++) {
        const char *real = path_real(arena, paths.items[i]);
        map_put(arena, &reports.old, signature(arena, paths.items[i]), 0);
        if (ours && real && path_below(ours, real) && looks_like_report(real))
            unlink(real);
    }
    return reports;
}

struct strings reports_after(struct arena *arena, const struct reports *reports, size_t *stale)
{
    struct strings paths = pattern_find_files(arena, reports->folder, reports->pattern),
                   fresh = { 0 };
    for (size_t i = 0; i < paths.count; i++)
        if (map_get(&reports->old, signature(arena, paths.items[i])) == NOT_FOUND)
            LIST_PUSH(arena, &fresh, paths.items[i]);
    *stale = fresh.count ? paths.count - fresh.count : reports->old.count;
    return fresh;
}
