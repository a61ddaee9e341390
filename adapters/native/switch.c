/* The switch, as C and C++ see it. src/switch/switch_memory.h describes the page. Every program and
 * shared library of the switched build has a copy of this. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SETTING "KILLRATE_SWITCH"

enum { MUTANT, COUNTER, PROCESS, VISITS };

static volatile uint32_t *page;
static volatile int attached;

/* Reads through a buffer on the stack, since tests may count or replace malloc. */
static int read_setting(long process, char *path, size_t size)
{
    static const char wanted[] = "\0" SETTING "=";
    char name[64], chunk[1024];
    snprintf(name, sizeof name, "/proc/%ld/environ", process);
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    size_t matched = 1, length = 0;
    int found = 0;
    for (ssize_t got; fd >= 0 && !found && (got = read(fd, chunk, sizeof chunk)) > 0;)
        for (ssize_t i = 0; i < got && !found; i++)
            if (matched < sizeof wanted - 1)
                matched = chunk[i] == wanted[matched] ? matched + 1 : !chunk[i];
            else if (length < size)
                found = !(path[length++] = chunk[i]);
    if (fd >= 0)
        close(fd);
    return found;
}

static long parent_of(long process)
{
    char text[1024];
    snprintf(text, sizeof text, "/proc/%ld/stat", process);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t got = read(fd, text, sizeof text - 1);
    close(fd);
    text[got > 0 ? got : 0] = '\0';
    const char *name_end = strrchr(text, ')'); /* ") S 123" */
    return name_end ? strtol(name_end + 3, NULL, 10) : 0;
}

__attribute__((constructor(101))) static void attach(void)
{
    char inherited[4096];
    const char *path = getenv(SETTING);
    for (long process = getpid(); !attached && !path && process > 1; process = parent_of(process))
        if (read_setting(process, inherited, sizeof inherited))
            path = inherited;
    int fd = path && !attached ? open(path, O_RDWR | O_CLOEXEC) : -1;
    struct stat info;
    if (fd >= 0 && fstat(fd, &info) == 0) {
        void *words = mmap(NULL, (size_t)info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        page = words == MAP_FAILED ? NULL : words;
    }
    if (fd >= 0)
        close(fd);
    if (page && !page[PROCESS])
        page[PROCESS] = (uint32_t)getpid();
    attached = 1;
}

__attribute__((visibility("hidden"))) int killrate_at(unsigned counter)
{
    if (!attached)
        attach();
    if (!page)
        return 0;
    page[VISITS + counter]++;
    return page[COUNTER] == counter;
}

__attribute__((visibility("hidden"))) int killrate_below(unsigned mutant)
{
    return page[MUTANT] < mutant;
}
