#include "formats/position.h"

struct line_index line_index_new(struct arena *arena, struct bytes text)
{
    struct line_index index = { .text = text };
    for (uint32_t at = 0; at <= text.size; at++)
        if (!at || text.data[at - 1] == '\n')
            LIST_PUSH(arena, &index.starts, at);
    return index;
}

/* Moves past one character, and returns its width in UTF-16 units. */
static uint32_t step(struct bytes text, uint32_t *at)
{
    size_t length = text_utf8_length(text.data + *at, text.size - *at);
    *at += length ? (uint32_t)length : 1;
    return length == 4 ? 2 : 1;
}

struct position position_at(const struct line_index *index, uint32_t offset)
{
    uint32_t low = 0, high = (uint32_t)index->starts.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (index->starts.items[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    struct position position = { low + 1, 1 };
    for (uint32_t at = index->starts.items[low]; at < offset && at < index->text.size;)
        position.column += step(index->text, &at);
    return position;
}

uint32_t position_offset(const struct line_index *index, struct position position)
{
    if (position.line > index->starts.count)
        return (uint32_t)index->text.size;
    uint32_t at = position.line ? index->starts.items[position.line - 1] : 0;
    for (uint32_t column = 1;
         column < position.column && at < index->text.size && index->text.data[at] != '\n';)
        column += step(index->text, &at);
    return at;
}
