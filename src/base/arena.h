/* arena.h: memory that is freed all at once. An arena belongs to one thread at a time. */
#ifndef KILLRATE_BASE_ARENA_H
#define KILLRATE_BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);
/* Frees everything in the arena and leaves it usable. */
void arena_reset(struct arena *arena);
/* Frees `child` when `arena` is reset or freed. */
void arena_adopt(struct arena *arena, struct arena *child);

/* Zeroed memory, never NULL: running out of memory ends the program. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Copies `size` bytes and adds a NUL after them. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* A list that grows in an arena. All zero is the empty list. Pushing may move the items. */
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        (list)->items = arena_grow(arena, (list)->items, (list)->count, &(list)->capacity,         \
                                   sizeof(__typeof__(*(list)->items)));                            \
        (list)->items[(list)->count] = __VA_ARGS__;                                                \
        (list)->count++;                                                                           \
    } while (0)
void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size);

/* realloc that ends the program instead of failing. */
void *memory_resize(void *old, size_t size);
/* qsort that accepts an empty list whose items are NULL. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
/* -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
