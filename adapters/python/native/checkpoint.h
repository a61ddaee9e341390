/* checkpoint.h: what checkpoint.c saves of a process, and puts back. None of it takes a lock or
 * allocates, so a signal handler may put a process back from any state. */
#ifndef KILLRATE_NATIVE_CHECKPOINT_H
#define KILLRATE_NATIVE_CHECKPOINT_H

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common.h"

enum { PAGE = 4096 };

/* Through the process's own libc. Its wrappers differ between versions, and this call does not. */
static inline int open_file(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC);
}

/* Ends the text with a NUL. False if it is empty or does not fit. */
static inline bool read_text(const char *path, char *text, size_t room)
{
    int fd = open_file(path, O_RDONLY);
    size_t size = 0;
    long got = -1;
    while (fd >= 0 && (got = syscall(SYS_read, fd, text + size, room - 1 - size)) > 0)
        size += (size_t)got;
    syscall(SYS_close, fd);
    text[size] = '\0';
    return !got && size && size < room - 1;
}

/* checkpoint_mappings.c: which addresses are mapped, and to what. */

enum { MOST_MAPPINGS = 4096, LONGEST_LINE = 256 };

struct mapping {
    uintptr_t start, end;
    uint64_t identity; /* its rights, its file and the place in that; the same for any part of it */
    bool is_written;   /* it is private and writable */
    bool is_stack;
};

struct mappings {
    uintptr_t heap_end;
    size_t count;
    struct mapping items[MOST_MAPPINGS];
    char text[MOST_MAPPINGS * LONGEST_LINE];
};

/* Of the stack, it takes only the part from `stack_start` up. */
bool mappings_save(struct mappings *saved, uintptr_t stack_start);
/* Unmaps what is new. False if any of the saved is gone or has changed. */
bool mappings_restore(struct mappings *saved);

/* checkpoint_pages.c: what the private memory holds. */

/* A process with more memory, or that has written more of it, is quicker to fork again. */
enum { MOST_PAGES = 1 << 18, MOST_WRITTEN = 1 << 14, PAGES_AT_ONCE = 8192, MOST_ZEROS = 1024 };

struct pages {
    unsigned char marks[MOST_PAGES]; /* for each page of the written mappings, in their order */
    uint64_t entries[PAGES_AT_ONCE];
    /* Where the system's page of zeros is mapped. The kernel's `struct page_region`. */
    struct region {
        uint64_t start, end, categories;
    } zeros[MOST_ZEROS];
    /* All that were ever written, with what they held. Each stretch's pages follow the last's. */
    size_t stretch_count, count;
    struct stretch {
        char *start;
        size_t size;
    } stretches[MOST_WRITTEN];
    _Alignas(PAGE) char contents[(size_t)MOST_WRITTEN * PAGE];
};

/* Notes which pages hold anything. False if the system cannot tell which get written. */
bool pages_save(struct pages *saved, const struct mappings *mappings);
/* `copy` is a fork that has changed nothing. After false, the memory is of no use. */
bool pages_restore(struct pages *saved, const struct mappings *mappings, int copy);

/* checkpoint_system.c: what the kernel holds for a process, but for its memory. */

enum { MOST_DESCRIPTORS = 256 };

struct system {
    uint64_t digest;
    size_t descriptor_count;
    int descriptors[MOST_DESCRIPTORS]; /* ascending */
    struct sigaction actions[NSIG];
    stack_t signal_stack;
    char text[2 * PAGE];
};

bool system_save(struct system *saved, const int *descriptors, size_t count);
/* Closes new descriptors, ends locks and timers, and puts the signal handlers back. False if
 * anything else has changed, or if the process has a thread or has had a child. */
bool system_restore(struct system *saved);

#endif
