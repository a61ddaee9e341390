#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void buffer_reserve(struct buffer *buffer, size_t more)
{
    if (buffer->bytes && buffer->size + more < buffer->capacity)
        return;
    buffer->capacity = (buffer->size + more) * 3 / 2 + 64;
    buffer->bytes = memory_resize(buffer->bytes, buffer->capacity);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    buffer_reserve(buffer, size);
    if (size)
        memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char c)
{
    buffer_add(buffer, &c, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t wanted = 128;;) {
        buffer_reserve(buffer, wanted);
        va_list args;
        va_start(args, format);
        int size = vsnprintf(buffer->bytes + buffer->size, wanted + 1, format, args);
        va_end(args);
        if (size < 0)
            return;
        if ((size_t)size <= wanted) {
            buffer->size += (size_t)size;
            return;
        }
        wanted = (size_t)size;
    }
}

void buffer_drop(struct buffer *buffer, size_t size)
{
    if (!buffer->bytes)
        return;
    buffer->size -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->size + 1);
}

void buffer_clear(struct buffer *buffer)
{
    buffer_drop(buffer, buffer->size);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

char *buffer_finish(struct buffer *buffer, struct arena *arena)
{
    char *text = arena_copy(arena, buffer->bytes, buffer->size);
    buffer_free(buffer);
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){ 0 };
}
