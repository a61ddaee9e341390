/* Keeps Python's objects in huge pages, which are quicker to fill, to fork and to free. It takes
 * the system calls from the process's own libc. */
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

struct arena_allocator {
    void *context;
    void *(*take)(void *context, size_t size);
    void (*give_back)(void *context, void *start, size_t size);
};
void PyObject_GetArenaAllocator(struct arena_allocator *allocator);
void PyObject_SetArenaAllocator(struct arena_allocator *allocator);

enum { HUGE_PAGE = 2 << 20, LEAST_ARENA = 256 << 10 };

static struct arena_allocator usual;
static char *unused; /* the rest of the last huge page */

static char *map_huge_page(void)
{
    char *room = mmap(NULL, 2 * (size_t)HUGE_PAGE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return NULL;
    size_t before = HUGE_PAGE - (uintptr_t)room % HUGE_PAGE;
    munmap(room, before);
    munmap(room + before + HUGE_PAGE, HUGE_PAGE - before);
    madvise(room + before, HUGE_PAGE, MADV_HUGEPAGE);
    return room + before;
}

/* Python gives an arena back by unmapping it, which works for a part of a page too. */
static void *take_arena(void *context, size_t size)
{
    if (size < LEAST_ARENA || HUGE_PAGE % size)
        return usual.take(context, size);
    char *arena = (uintptr_t)unused % HUGE_PAGE ? unused : map_huge_page();
    unused = arena ? arena + size : NULL;
    return arena;
}

void killrate_use_huge_pages(void)
{
    PyObject_GetArenaAllocator(&usual);
    PyObject_SetArenaAllocator(
        &(struct arena_allocator){ usual.context, take_arena, usual.give_back });
}
