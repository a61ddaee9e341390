/* Puts back the pages that a process has written since it forked a copy of itself. The two share
 * every other page, and the kernel tells which those are. A page that was written once stays the
 * process's own, so it is put back every time, and costs no further page fault. */
#include <string.h>
#include <sys/ioctl.h>

#include "checkpoint.h"

/* In an entry of /proc/self/pagemap. */
#define IS_PRESENT (1ULL << 63)
#define IS_SWAPPED (1ULL << 62)
#define IS_OF_FILE (1ULL << 61)
#define IS_EXCLUSIVE (1ULL << 56)

/* The kernel's `struct pm_scan_arg`, which older headers lack. */
struct scan {
    uint64_t size, flags, start, end, reached, regions, room, most_pages;
    uint64_t inverted, wanted, any_of, told;
};
#define PAGEMAP_SCAN_REQUEST _IOWR('f', 16, struct scan)
enum { IS_ZERO_PAGE = 1 << 5 };

enum { HELD = 1, WRITTEN = 2 };
enum { GET_MEMORY_MERGE = 68 };

/* Where glibc keeps the fields that the kernel alone may write (rseq). */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned __rseq_size __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool holds_own(uint64_t entry)
{
    return entry & (IS_PRESENT | IS_SWAPPED) && !(entry & IS_OF_FILE);
}

/* It may have been written, or been given back to the system. */
static bool may_differ(uint64_t entry, unsigned char mark)
{
    return holds_own(entry) ? entry & (IS_EXCLUSIVE | IS_SWAPPED) : mark & HELD;
}

static bool add_written(struct pages *pages, size_t first_new, char *page)
{
    if (pages->count++ == MOST_WRITTEN)
        return false;
    struct stretch *next = &pages->stretches[pages->stretch_count];
    if (pages->stretch_count > first_new && next[-1].start + next[-1].size == page) {
        next[-1].size += PAGE;
    } else {
        *next = (struct stretch){ page, PAGE };
        pages->stretch_count++;
    }
    return true;
}

/* Memory that was given back and then only read shares a page too, but not the copy's. Only Linux
 * 6.7 tells where. The list ends with a region beyond all memory. */
static bool find_zeros(struct pages *pages, const struct mappings *mappings, int fd)
{
    struct scan scan = { .size = sizeof scan,
                         .regions = (uintptr_t)pages->zeros,
                         .room = MOST_ZEROS - 1,
                         .wanted = IS_ZERO_PAGE,
                         .told = IS_ZERO_PAGE };
    for (size_t i = 0; i < mappings->count; i++)
        scan.end = mappings->items[i].is_written ? mappings->items[i].end : scan.end;
    long count = syscall(SYS_ioctl, fd, PAGEMAP_SCAN_REQUEST, &scan);
    if (count < 0 || scan.reached != scan.end)
        return false;
    pages->zeros[count] = (struct region){ UINT64_MAX, UINT64_MAX, 0 };
    return true;
}

/* Marks each page that is HELD, or else each that is newly WRITTEN. */
static bool mark_pages(struct pages *pages, const struct mappings *mappings, unsigned char wanted)
{
    int fd = open_file("/proc/self/pagemap", O_RDONLY);
    size_t marked = 0, first_new = pages->stretch_count;
    const struct region *zeros = pages->zeros;
    bool ok = find_zeros(pages, mappings, fd);
    for (const struct mapping *at = mappings->items; at < mappings->items + mappings->count; at++)
        for (uintptr_t page = at->start; ok && at->is_written && page < at->end;) {
            size_t left = (at->end - page) / PAGE;
            size_t count = left < PAGES_AT_ONCE ? left : PAGES_AT_ONCE;
            size_t size = count * sizeof(uint64_t);
            ok = marked + count <= MOST_PAGES &&
                 syscall(SYS_pread64, fd, pages->entries, size, page / PAGE * sizeof(uint64_t)) ==
                     (long)size;
            for (size_t i = 0; ok && i < count; i++, page += PAGE) {
                unsigned char *mark = &pages->marks[marked++];
                while (zeros->end <= page)
                    zeros++;
                uint64_t entry = zeros->start <= page ? 0 : pages->entries[i];
                if (wanted == HELD) {
                    *mark = holds_own(entry) ? HELD : 0;
                } else if (!(*mark & WRITTEN) && may_differ(entry, *mark)) {
                    *mark |= WRITTEN;
                    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
                    ok = add_written(pages, first_new, (char *)page);
                }
            }
        }
    syscall(SYS_close, fd);
    return ok;
}

bool pages_save(struct pages *saved, const struct mappings *mappings)
{
    /* A written page that the kernel has merged with an equal one would look unwritten. */
    return sysconf(_SC_PAGESIZE) == PAGE &&
           syscall(SYS_prctl, GET_MEMORY_MERGE, 0L, 0L, 0L, 0L) <= 0 &&
           mark_pages(saved, mappings, HELD);
}

static int open_memory_of(int process)
{
    static const char head[] = "/proc/";
    char path[] = "/proc/0123456789/mem", *at = path + sizeof path - sizeof "/mem";
    for (; process; process /= 10)
        *--at = (char)('0' + process % 10);
    at -= sizeof head - 1;
    __builtin_memcpy(at, head, sizeof head - 1);
    return open_file(at, O_RDONLY);
}

/* Reads what the stretches from `first` on held. */
static bool read_contents(struct pages *pages, size_t first, char *contents, int copy)
{
    int fd = first < pages->stretch_count ? open_memory_of(copy) : -1;
    bool ok = true;
    for (size_t i = first; ok && i < pages->stretch_count; contents += pages->stretches[i++].size)
        ok = syscall(SYS_pread64, fd, contents, pages->stretches[i].size,
                     pages->stretches[i].start) == (long)pages->stretches[i].size;
    syscall(SYS_close, fd);
    return ok;
}

static uintptr_t thread_pointer(void)
{
#ifdef __x86_64__ /* its compilers got the built-in late */
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
#else
    return (uintptr_t)__builtin_thread_pointer();
#endif
}

static void put_back(struct stretch stretch, const char *content)
{
    size_t size = &__rseq_size ? __rseq_size : 0;
    size_t at = size ? thread_pointer() + (uintptr_t)__rseq_offset - (uintptr_t)stretch.start
                     : stretch.size;
    memmove(stretch.start, content, at < stretch.size ? at : stretch.size);
    if (at < stretch.size && at + size < stretch.size)
        memmove(stretch.start + at + size, content + at + size, stretch.size - at - size);
}

bool pages_restore(struct pages *saved, const struct mappings *mappings, int copy)
{
    static volatile bool is_changed; /* a check that written pages are found */
    size_t known = saved->stretch_count;
    char *content = saved->contents, *unread = content + saved->count * PAGE;
    is_changed = true;
    if (!mark_pages(saved, mappings, WRITTEN) || !read_contents(saved, known, unread, copy))
        return false;
    for (size_t i = 0; i < saved->stretch_count; content += saved->stretches[i++].size)
        put_back(saved->stretches[i], content);
    return !is_changed;
}
