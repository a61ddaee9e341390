#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/walk.h"

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool read_rest(int fd, struct buffer *content)
{
    char chunk[16384];
    while (content->size <= FILE_LIMIT_BYTES) {
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return false;
        if (got > 0)
            buffer_add(content, chunk, (size_t)got);
    }
    errno = EFBIG;
    return false;
}

bool file_read(struct arena *arena, const char *path, struct bytes *content, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat info;
    if (fd >= 0 && fstat(fd, &info) == 0 && (size_t)info.st_size > FILE_LIMIT_BYTES) {
        close(fd);
        return FAIL(err, ERROR_INPUT, "cannot read '%s': it is over the limit of 1 GiB", path);
    }
    struct buffer buffer = { 0 };
    bool ok = (fd >= 0 && read_rest(fd, &buffer)) || FAIL_SYSTEM(err, "cannot read '%s'", path);
    if (fd >= 0)
        close(fd);
    content->size = buffer.size;
    content->data = buffer_finish(&buffer, arena);
    return ok;
}

bool file_read_text(struct arena *arena, const char *path, char **text, struct error *err)
{
    struct arena *scratch = arena_new();
    struct bytes raw;
    bool ok = file_read(scratch, path, &raw, err);
    if (ok)
        *text = text_decode(arena, raw);
    arena_free(scratch);
    return ok;
}

bool file_stream(const char *path, bool (*take)(void *context, const char *bytes, size_t size),
                 void *context, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_SYSTEM(err, "cannot read '%s'", path);
    char piece[1 << 16];
    ssize_t size;
    while ((size = read(fd, piece, sizeof piece)) > 0 && take(context, piece, (size_t)size))
        continue;
    bool ok = size >= 0 || FAIL_SYSTEM(err, "cannot read '%s'", path);
    close(fd);
    return ok;
}

enum { HASHED_CHUNK_BYTES = 65536 };

uint64_t file_hash_of(struct bytes content)
{
    uint64_t hash = 1;
    for (size_t at = 0; at < content.size; at += HASHED_CHUNK_BYTES)
        hash = hash_bytes(
            content.data + at,
            content.size - at < HASHED_CHUNK_BYTES ? content.size - at : HASHED_CHUNK_BYTES, hash);
    return hash;
}

uint64_t file_hash(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char chunk[HASHED_CHUNK_BYTES];
    uint64_t hash = 1;
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, file));) {
        hash = hash_bytes(chunk, got, hash);
        if (got < sizeof chunk)
            break;
    }
    fclose(file);
    return hash;
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
    for (const char *at = bytes; size;) {
        ssize_t put = write(fd, at, size);
        if (put < 0 && errno != EINTR)
            return false;
        if (put > 0) {
            at += put;
            size -= (size_t)put;
        }
    }
    return true;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool ok =
        (fd >= 0 && file_write_all(fd, bytes, size)) || FAIL_SYSTEM(err, "cannot write '%s'", path);
    if (fd >= 0 && close(fd) != 0 && ok)
        return FAIL_SYSTEM(err, "cannot write '%s'", path);
    return ok;
}

bool file_replace(const char *path, const void *bytes, size_t size, struct error *err)
{
    struct stat old;
    bool existed = stat(path, &old) == 0;
    if (existed && !S_ISREG(old.st_mode))
        return file_write(path, bytes, size, err); /* /dev/stdout, a pipe */
    struct arena *arena = arena_new();
    const char *target = existed ? path_real(arena, path) : path;
    const char *draft = arena_printf(arena, "%s.%d.tmp", target, getpid());
    bool ok = folder_make(path_folder(arena, target), err) && file_write(draft, bytes, size, err);
    if (ok && existed)
        chmod(draft, old.st_mode);
    ok = ok && (rename(draft, target) == 0 || FAIL_SYSTEM(err, "cannot write '%s'", path));
    if (!ok)
        unlink(draft);
    arena_free(arena);
    return ok;
}

bool folder_make(const char *path, struct error *err)
{
    if (!*path || file_is_folder(path))
        return true;
    struct arena *arena = arena_new();
    bool ok = folder_make(path_folder(arena, path), err);
    arena_free(arena);
    return ok && (mkdir(path, 0777) == 0 || file_is_folder(path) ||
                  FAIL_SYSTEM(err, "cannot make the folder '%s'", path));
}

bool folder_list(struct arena *arena, const char *path, struct strings *names, struct error *err)
{
    *names = (struct strings){ 0 };
    DIR *folder = opendir(path);
    if (!folder)
        return FAIL_SYSTEM(err, "cannot read the folder '%s'", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!text_in_list(".|..", '|', entry->d_name))
            LIST_PUSH(arena, names, arena_strdup(arena, entry->d_name));
    closedir(folder);
    strings_sort(names);
    return true;
}

void folder_remove(const char *path)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return;
    for (struct walk walk = { .top = path, .revisits = true }; walk_next(&walk);)
        if (walk.revisited)
            rmdir(walk.path);
        else if (!S_ISDIR(walk.info->st_mode))
            unlink(walk.path);
        else if ((walk.info->st_mode & S_IRWXU) != S_IRWXU)
            chmod(walk.path, S_IRWXU);
}

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (!*folder || *name == '/')
        return arena_strdup(arena, name);
    bool slash = *name && !text_ends_with(folder, "/");
    return arena_printf(arena, "%s%s%s", folder, slash ? "/" : "", name);
}

char *path_normalize(struct arena *arena, const char *path)
{
    struct strings parts = text_split(arena, path, '/');
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i];
        bool up = text_equal(part, "..");
        if (up && kept && !text_equal(parts.items[kept - 1], ".."))
            kept--;
        else if (*part && !text_equal(part, ".") && !(up && *path == '/'))
            parts.items[kept++] = part;
    }
    parts.count = kept;
    return arena_printf(arena, "%s%s", *path == '/' ? "/" : "", strings_join(arena, parts, "/"));
}

char *path_real(struct arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? arena_strdup(arena, real) : NULL;
}

char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return arena_copy(arena, path, !slash ? 0 : slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_below(const char *folder, const char *path)
{
    size_t size = strlen(folder);
    if (!text_starts_with(path, folder))
        return NULL;
    const char *rest = path + size;
    if (*rest == '/' && size && folder[size - 1] != '/')
        return rest + 1;
    return !*rest || !size || folder[size - 1] == '/' ? rest : NULL;
}

char *path_relative(struct arena *arena, const char *folder, const char *path)
{
    const char *up = "";
    while (!path_below(folder, path)) {
        folder = path_folder(arena, folder);
        up = path_join(arena, up, "..");
    }
    return path_join(arena, up, path_below(folder, path));
}

char *path_as_uri(struct arena *arena, const char *path)
{
    struct buffer uri = { 0 };
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    return buffer_finish(&uri, arena);
}

char *path_find_program(struct arena *arena, const char *name)
{
    const char *search = getenv("PATH");
    struct strings folders = text_split(arena, search ? search : "/usr/bin:/bin", ':');
    for (size_t i = 0; i < folders.count; i++) {
        char *path = path_join(arena, *folders.items[i] ? folders.items[i] : ".", name);
        if (access(path, X_OK) == 0 && !file_is_folder(path))
            return path;
    }
    return NULL;
}
