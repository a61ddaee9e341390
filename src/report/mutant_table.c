#include "report/mutant_table.h"

#include <ctype.h>

#include "base/buffer.h"
#include "model/edits.h"

enum { SNIPPET_BYTES = 36, CHOOSING_CODE_BYTES = 100 };

char *mutant_place(struct arena *arena, const struct matrix *matrix, const struct mutant *mutant)
{
    const struct edit *edit = mutant->edits.items;
    return mutant->edits.count
               ? arena_printf(arena, "%s:%u", matrix->files.items[edit->file].path, edit->line)
               : arena_strdup(arena, "");
}

/* One line, with runs of white space as one, cut short between characters. */
static char *snippet(struct arena *arena, const char *text, size_t size)
{
    struct buffer line = { 0 };
    size_t at = 0;
    for (; at < size && (line.size < SNIPPET_BYTES || (text[at] & 0xc0) == 0x80); at++)
        if (!isspace((unsigned char)text[at]))
            buffer_add_char(&line, text[at]);
        else if (line.size && line.bytes[line.size - 1] != ' ')
            buffer_add_char(&line, ' ');
    buffer_add_text(&line, at < size ? "..." : line.size ? "" : "(nothing)");
    return text_trim(buffer_finish(&line, arena));
}

char *mutant_change(struct arena *arena, const struct matrix *matrix, const struct mutant *mutant)
{
    if (!mutant->edits.count)
        return arena_strdup(arena, "");
    struct edit edit = mutant->edits.items[0];
    struct bytes clean = matrix->files.items[edit.file].content;
    if (edit.kind != EDIT_REPLACE)
        return arena_strdup(arena, edit.kind == EDIT_CREATE_FILE ? "new file" : "file removed");
    if (!clean.data)
        return edit.text.size ? snippet(arena, edit.text.data, edit.text.size)
                              : arena_strdup(arena, "");
    const char *before = snippet(arena, clean.data + edit.start, edit.end - edit.start);
    /* Such code chooses by the value's type as it runs, and its first words would say nothing. */
    if (text_equal(mutant->operator, "wrong-value") &&
        edit.text.size > edit.end - edit.start + CHOOSING_CODE_BYTES)
        return arena_printf(arena, "%s -> (another value)", before);
    if (text_equal(before, snippet(arena, edit.text.data, edit.text.size)))
        edit = edit_trimmed(clean, edit);
    return arena_printf(arena, "%s -> %s%s",
                        snippet(arena, clean.data + edit.start, edit.end - edit.start),
                        snippet(arena, edit.text.data, edit.text.size),
                        mutant->edits.count > 1 ? ", and more" : "");
}

char *mutant_background(struct arena *arena, const struct mutant *mutant)
{
    const char *all[] = { origin_name(mutant->origin), mutant->class, mutant->proof,
                          mutant->blunt ? "blunt, so a catch is no kill" : NULL };
    struct strings parts = { 0 };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i])
            LIST_PUSH(arena, &parts, all[i]);
    return strings_join(arena, parts, "; ");
}

struct text_table *mutant_table(struct arena *arena, const struct matrix *matrix,
                                struct ids mutants)
{
    struct text_table *table = table_new(arena, "mutant|class|where|change");
    for (size_t i = 0; i < mutants.count; i++) {
        const struct mutant *mutant = &matrix->mutants.items[mutants.items[i]];
        const char *change = mutant_change(arena, matrix, mutant);
        if (mutant->rejection)
            change = arena_printf(arena, "%s: %s",
                                  mutant->rejection == REJECTION_INVALID ? "invalid" : "unviable",
                                  mutant->reason);
        else if (mutant->proof)
            change = arena_printf(arena, "%s  (%s)", change, mutant->proof);
        table_add(table, mutant->id, mutant->class ? mutant->class : "-",
                  mutant_place(arena, matrix, mutant), change, NULL);
    }
    return table;
}
