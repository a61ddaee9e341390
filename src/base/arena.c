#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Under AddressSanitizer every allocation gets a block of its own, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__)
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 64 * 1024 };
#endif
enum { FIRST_BLOCK_BYTES = 4096 };

struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
};

struct arena {
    struct block *blocks;
    char *free_at;
    size_t free_bytes;
    struct arena *children, *sibling;
};

static _Noreturn void out_of_memory(void)
{
    fputs("error: out of memory\nhint: measure fewer mutants with --sample\n", stderr);
    _exit(2);
}

void *memory_resize(void *old, size_t size)
{
    void *memory = realloc(old, size ? size : 1);
    if (!memory)
        out_of_memory();
    return memory;
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

struct arena *arena_new(void)
{
    struct arena *arena = memory_resize(NULL, sizeof *arena);
    *arena = (struct arena){ 0 };
    return arena;
}

void arena_reset(struct arena *arena)
{
    while (arena->children) {
        struct arena *child = arena->children;
        arena->children = child->sibling;
        arena_free(child);
    }
    while (arena->blocks) {
        struct block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    arena->free_at = NULL;
    arena->free_bytes = 0;
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    arena_reset(arena);
    free(arena);
}

void arena_adopt(struct arena *arena, struct arena *child)
{
    child->sibling = arena->children;
    arena->children = child;
}

static char *block_add(struct arena *arena, size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (!block)
        out_of_memory();
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        out_of_memory();
    size_t bytes = count * size;
    if (bytes + 1 > BLOCK_BYTES / 4)
        return block_add(arena, bytes);
    bytes = (bytes / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (bytes > arena->free_bytes) {
        /* Many arenas hold little, and all of a block is cleared. */
        arena->free_bytes = arena->free_at ? BLOCK_BYTES : bytes + FIRST_BLOCK_BYTES;
        arena->free_at = block_add(arena, arena->free_bytes);
    }
    char *memory = arena->free_at;
    arena->free_at += bytes;
    arena->free_bytes -= bytes;
    return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_alloc(arena, size + 1, 1);
    if (size)
        memcpy(copy, bytes, size);
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    char *text = NULL;
    int size = vasprintf(&text, format, args);
    if (size < 0)
        out_of_memory();
    char *copy = arena_copy(arena, text, (size_t)size);
    free(text);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = count < 4 ? 8 : count * 2;
    void *larger = arena_alloc(arena, *capacity, size);
    if (count)
        memcpy(larger, items, count * size);
    return larger;
}
