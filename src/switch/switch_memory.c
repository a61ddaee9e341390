#include "switch/switch_memory.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

static size_t size_for(size_t counters)
{
    return sizeof(struct switch_memory_words) + counters * sizeof(uint32_t);
}

bool switch_memory_open(struct arena *arena, const char *path, size_t counters,
                        struct switch_memory *memory, struct error *err)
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
        *memory = (struct switch_memory){ words, counters,
                                          arena_printf(arena, "KILLRATE_SWITCH=%s", path) };
        switch_memory_reset(memory);
    }
    return ok;
}

void switch_memory_close(struct switch_memory *memory)
{
    if (memory->words)
        munmap(memory->words, size_for(memory->counters));
    memory->words = NULL;
}

void switch_memory_set(struct switch_memory *memory, uint32_t mutant, uint32_t counter)
{
    memory->words->mutant = mutant;
    memory->words->counter = counter;
    memory->words->process = 0;
}

void switch_memory_reset(struct switch_memory *memory)
{
    switch_memory_set(memory, NOT_FOUND, NOT_FOUND);
    memset(memory->words->visits, 0, memory->counters * sizeof(uint32_t));
}

uint32_t *switch_memory_copy_visits(struct arena *arena, const struct switch_memory *memory)
{
    uint32_t *visits = ARENA_ARRAY(arena, uint32_t, memory->counters);
    return memcpy(visits, memory->words->visits, memory->counters * sizeof *visits);
}
