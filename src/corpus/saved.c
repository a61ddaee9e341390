#include "corpus/saved.h"

#include <string.h>

#include "base/buffer.h"
#include "model/edits.h"

#define BLUNT_MARK " (blunt)"

enum { CONTEXT_LINES = 3 };

static size_t line_start(struct bytes content, size_t at, int lines_before)
{
    while (at && (content.data[at - 1] != '\n' || lines_before-- > 0))
        at--;
    return at;
}

/* Past the end of the line that holds `at`, and of further lines. */
static size_t line_end(struct bytes content, size_t at, int lines_after)
{
    while (at < content.size && (content.data[at++] != '\n' || lines_after-- > 0))
        continue;
    return at;
}

/* Returns how many lines there were. */
static size_t add_lines(struct buffer *out, char sign, const char *text, size_t size)
{
    size_t count = 0;
    for (size_t at = 0, end; at < size; at = end, count++) {
        end = line_end((struct bytes){ text, size }, at, 0);
        buffer_add_char(out, sign);
        buffer_add(out, text + at, end - at);
        if (text[end - 1] != '\n')
            buffer_add_text(out, "\n\\ No newline at end of file\n");
    }
    return count;
}

/* Whole lines of the clean file, and what replaces them. */
struct block {
    size_t start, end;
    struct buffer text;
};

/* Takes the edits from `*next` on that share lines. */
static struct block take_block(struct bytes clean, struct edits edits, size_t *next)
{
    struct block block = { .start = line_start(clean, edits.items[*next].start, 0) };
    size_t done = block.start;
    do {
        struct edit edit = edits.items[(*next)++];
        buffer_add(&block.text, clean.data + done, edit.start - done);
        buffer_add(&block.text, edit.text.data, edit.text.size);
        done = edit.end;
        bool ended = line_start(clean, done, 0) == done &&
                     (!block.text.size || block.text.bytes[block.text.size - 1] == '\n');
        block.end = ended ? done : line_end(clean, done, 0);
    } while (*next < edits.count && line_start(clean, edits.items[*next].start, 0) < block.end);
    buffer_add(&block.text, clean.data + done, block.end - done);
    return block;
}

/* `shift` is how many lines the hunks before it added. */
static void add_hunk(struct buffer *out, struct bytes clean, struct edits edits, size_t *next,
                     long *shift)
{
    struct buffer body = { 0 };
    size_t start = line_start(clean, edits.items[*next].start, CONTEXT_LINES), done = start, end;
    size_t same = 0, removed = 0, added = 0;
    do {
        struct block block = take_block(clean, edits, next);
        same += add_lines(&body, ' ', clean.data + done, block.start - done);
        removed += add_lines(&body, '-', clean.data + block.start, block.end - block.start);
        added += add_lines(&body, '+', buffer_text(&block.text), block.text.size);
        buffer_free(&block.text);
        done = block.end;
        end = line_end(clean, done, CONTEXT_LINES - 1);
    } while (*next < edits.count &&
             line_start(clean, edits.items[*next].start, CONTEXT_LINES) <= end);
    same += add_lines(&body, ' ', clean.data + done, end - done);
    long first = edits_line_at(clean, start);
    /* An empty side names the line before it. */
    buffer_printf(out, "@@ -%ld,%zu +%ld,%zu @@\n", first - !(same + removed), same + removed,
                  first + *shift - !(same + added), same + added);
    buffer_add(out, buffer_text(&body), body.size);
    buffer_free(&body);
    *shift += (long)added - (long)removed;
}

static void add_file(struct buffer *out, const struct source_file *file, struct edits edits)
{
    const char *tab = strchr(file->path, ' ') ? "\t" : "";
    if (edits.items->kind == EDIT_CREATE_FILE)
        buffer_add_text(out, "--- /dev/null\n");
    else
        buffer_printf(out, "--- a/%s%s\n", file->path, tab);
    if (edits.items->kind == EDIT_DELETE_FILE)
        buffer_add_text(out, "+++ /dev/null\n");
    else
        buffer_printf(out, "+++ b/%s%s\n", file->path, tab);
    struct bytes clean = file->content;
    if (edits.items->kind == EDIT_CREATE_FILE)
        clean = (struct bytes){ "", 0 };
    long shift = 0;
    for (size_t next = 0; next < edits.count;)
        add_hunk(out, clean, edits, &next, &shift);
}

struct bytes saved_patch(struct arena *arena, const struct matrix *matrix,
                         const struct mutant *mutant)
{
    struct buffer out = { 0 };
    buffer_printf(&out, "%s%s\n\n", mutant->class ? mutant->class : "saved",
                  mutant->blunt ? BLUNT_MARK : "");
    if (mutant->origin == ORIGIN_HISTORY)
        buffer_printf(&out, "Reverses %s: %s\n\n", mutant->id,
                      text_printable(arena, mutant->proof));
    const struct edits edits = mutant->edits;
    for (size_t first = 0, end = 0; first < edits.count; first = end) {
        while (end < edits.count && edits.items[end].file == edits.items[first].file)
            end++;
        add_file(&out, &matrix->files.items[edits.items[first].file],
                 (struct edits){ edits.items + first, end - first, 0 });
    }
    size_t size = out.size;
    return (struct bytes){ buffer_finish(&out, arena), size };
}

void saved_adopt(struct matrix *matrix, const char *title, struct mutant *mutant)
{
    mutant->blunt = title && text_ends_with(title, BLUNT_MARK);
    mutant->class = mutant->blunt
                        ? arena_copy(matrix->arena, title, strlen(title) - strlen(BLUNT_MARK))
                        : arena_strdup(matrix->arena, title);
    uint32_t twin = map_get(&matrix->mutant_ids, mutant->id);
    if (twin == NOT_FOUND || mutant_is_hand_written(&matrix->mutants.items[twin]))
        return;
    struct ids kept = { 0 };
    for (uint32_t m = 0; m < matrix->mutants.count; m++)
        if (m != twin)
            LIST_PUSH(matrix->arena, &kept, m);
    matrix_keep_mutants(matrix, kept);
}
