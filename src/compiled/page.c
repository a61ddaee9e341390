#include "compiled/page.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

static size_t size_for(size_t counters)
{
    return sizeof(struct page_words) + counters * sizeof(uint32_t);
}

bool page_open(struct arena *arena, const char *path, size_t counters, struct page *page,
               struct error *err)
{
    /* Real zeros: a write to a hole is a SIGBUS once the disk is full. */
    size_t size = size_for(counters);
    if (!file_write(path, arena_alloc(arena, 1, size), size, err))
        return false;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    void *words = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    bool ok = words != MAP_FAILED || FAIL_SYSTEM(err, "cannot map '%s'", path);
    if (fd >= 0)
        close(fd);
    if (ok) {
        *page = (struct page){ words, counters, arena_printf(arena, "KILLRATE_SWITCH=%s", path) };
        page_reset(page);
    }
    return ok;
}

void page_close(struct page *page)
{
    if (page->words)
        munmap(page->words, size_for(page->counters));
    page->words = NULL;
}

void page_set(struct page *page, uint32_t mutant, uint32_t counter)
{
    page->words->mutant = mutant;
    page->words->counter = counter;
    page->words->process = 0;
}

void page_reset(struct page *page)
{
    page_set(page, NOT_FOUND, NOT_FOUND);
    memset(page->words->visits, 0, page->counters * sizeof(uint32_t));
}

uint32_t *page_copy_visits(struct arena *arena, const struct page *page)
{
    uint32_t *visits = ARENA_ARRAY(arena, uint32_t, page->counters);
    return memcpy(visits, page->words->visits, page->counters * sizeof *visits);
}

double page_cpu_ms(const struct page *page)
{
    pid_t process = (pid_t)page->words->process;
    clockid_t clock;
    struct timespec used;
    if (process <= 0 || clock_getcpuclockid(process, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}
