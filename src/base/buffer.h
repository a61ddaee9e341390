/* buffer.h: bytes that grow. All zero is an empty buffer. */
#ifndef KILLRATE_BASE_BUFFER_H
#define KILLRATE_BASE_BUFFER_H

#include "base/arena.h"

struct buffer {
    char *bytes; /* NUL-terminated once anything was added */
    size_t size, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Removes the first `size` bytes. */
void buffer_drop(struct buffer *buffer, size_t size);
void buffer_clear(struct buffer *buffer);
/* The content, never NULL. */
const char *buffer_text(const struct buffer *buffer);
/* Moves the content into `arena` and frees the buffer. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_free(struct buffer *buffer);

#endif
