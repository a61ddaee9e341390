#include "model/edits.h"

#include <string.h>

#include "base/buffer.h"

static int compare_edits(const void *left, const void *right)
{
    const struct edit *a = left, *b = right;
    if (a->file != b->file)
        return COMPARE(a->file, b->file);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
}

void edits_sort(struct edits *edits)
{
    sort_items(edits->items, edits->count, sizeof(struct edit), compare_edits);
}

struct bytes edits_apply(struct arena *arena, const struct matrix *matrix, struct edits edits,
                         uint32_t file)
{
    struct bytes clean = matrix->files.items[file].content;
    const char *source = clean.data ? clean.data : "";
    struct buffer text = { 0 };
    size_t done = 0;
    for (size_t i = 0; i < edits.count; i++) {
        const struct edit *edit = &edits.items[i];
        if (edit->file != file)
            continue;
        buffer_add(&text, source + done, edit->start - done);
        buffer_add(&text, edit->text.data, edit->text.size);
        done = edit->end;
    }
    buffer_add(&text, source + done, clean.size - done);
    size_t size = text.size;
    return (struct bytes){ buffer_finish(&text, arena), size };
}

bool edits_change_anything(const struct matrix *matrix, struct edits edits)
{
    struct arena *arena = arena_new();
    bool changes = false;
    for (size_t i = 0; i < edits.count && !changes; i++) {
        struct bytes clean = matrix->files.items[edits.items[i].file].content;
        struct bytes changed = edits_apply(arena, matrix, edits, edits.items[i].file);
        changes = edits.items[i].kind != EDIT_REPLACE || clean.size != changed.size ||
                  memcmp(clean.data, changed.data, clean.size) != 0;
    }
    arena_free(arena);
    return changes;
}

struct edit edit_trimmed(struct bytes clean, struct edit edit)
{
    while (edit.start < edit.end && edit.text.size && clean.data[edit.start] == *edit.text.data) {
        edit.start++;
        edit.text = (struct bytes){ edit.text.data + 1, edit.text.size - 1 };
    }
    while (edit.start < edit.end && edit.text.size &&
           clean.data[edit.end - 1] == edit.text.data[edit.text.size - 1]) {
        edit.end--;
        edit.text.size--;
    }
    return edit;
}

uint32_t edits_line_at(struct bytes content, size_t offset)
{
    uint32_t line = 1;
    for (size_t i = 0; i < offset && i < content.size; i++)
        line += content.data[i] == '\n';
    return line;
}

static struct strings lines_of(struct arena *arena, const char *text, size_t size)
{
    if (!size)
        return (struct strings){ 0 };
    size -= text[size - 1] == '\n';
    size -= size && text[size - 1] == '\r';
    struct bytes raw = { arena_copy(arena, text, size), size };
    return text_split(arena, text_decode(arena, raw), '\n');
}

struct edit_lines edit_lines(struct arena *arena, const struct matrix *matrix, struct edit edit)
{
    struct bytes clean = matrix->files.items[edit.file].content;
    if (edit.kind == EDIT_CREATE_FILE)
        return (struct edit_lines){ 1, { 0 }, lines_of(arena, edit.text.data, edit.text.size) };
    if (!clean.data)
        return (struct edit_lines){ .first = edit.line };
    edit = edit_trimmed(clean, edit);
    size_t start = edit.start, end = edit.end;
    while (start && clean.data[start - 1] != '\n')
        start--;
    while (end < clean.size && clean.data[end++] != '\n')
        continue;
    struct buffer after = { 0 };
    buffer_add(&after, clean.data + start, edit.start - start);
    buffer_add(&after, edit.text.data, edit.text.size);
    buffer_add(&after, clean.data + edit.end, end - edit.end);
    struct edit_lines lines = { edits_line_at(clean, start),
                                lines_of(arena, clean.data + start, end - start),
                                lines_of(arena, buffer_text(&after), after.size) };
    buffer_free(&after);
    return lines;
}
