#include "corpus/nearest.h"

#include <ctype.h>
#include <string.h>

#include "model/edits.h"

enum { PATTERN_BYTES = 200, SEARCHED_BYTES = 1 << 20, SHOWN_BYTES = 160 };

/* The best match so far that ends at the current byte of the file. */
struct match {
    uint32_t edits, start;
};

static struct match better(struct match a, struct match b)
{
    return b.edits < a.edits ? b : a;
}

/* Sellers' search: edit distance in which a match may start anywhere. Spaces do not count. */
static struct match search(struct bytes content, const char *pattern, size_t size, size_t *end)
{
    struct match column[PATTERN_BYTES + 1], best = { (uint32_t)size, 0 };
    for (size_t i = 0; i <= size; i++)
        column[i] = (struct match){ (uint32_t)i, 0 };
    for (size_t at = 0; at < content.size && at < SEARCHED_BYTES; at++) {
        if (isspace((unsigned char)content.data[at]))
            continue;
        struct match diagonal = { 0, (uint32_t)at };
        column[0] = (struct match){ 0, (uint32_t)at + 1 };
        for (size_t i = 1; i <= size; i++) {
            struct match left = column[i], gap = better(left, column[i - 1]);
            diagonal.edits += pattern[i - 1] != content.data[at];
            gap.edits++;
            column[i] = better(diagonal, gap);
            diagonal = left;
        }
        if (column[size].edits < best.edits) {
            best = column[size];
            *end = at + 1;
        }
    }
    return best;
}

const char *nearest_describe(struct arena *arena, struct bytes content, struct bytes wanted)
{
    char pattern[PATTERN_BYTES];
    size_t size = 0, end = 0;
    for (size_t i = 0; i < wanted.size && size < sizeof pattern; i++)
        if (!isspace((unsigned char)wanted.data[i]))
            pattern[size++] = wanted.data[i];
    struct match match = search(content, pattern, size, &end);
    if (!end || (size_t)match.edits * 3 > size * 2)
        return "";
    size_t start = match.start;
    while (start < end && isspace((unsigned char)content.data[start]))
        start++;
    uint32_t line = edits_line_at(content, start);
    while (start && content.data[start - 1] != '\n' && end - start < SHOWN_BYTES)
        start--;
    while (end < content.size && content.data[end] != '\n')
        end++;
    char *text = arena_copy(arena, content.data + start,
                            end - start < SHOWN_BYTES ? end - start : SHOWN_BYTES);
    return arena_printf(arena, "; the nearest text is at line %u: '%s'", line,
                        text_printable(arena, text_trim(text)));
}
