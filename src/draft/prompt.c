#include "draft/prompt.h"

#include <string.h>

#include "base/buffer.h"
#include "model/edits.h"

enum { LISTED_SURVIVORS = 40, LISTED_LINES = 12, LINE_BYTES = 200 };

/* The fence is longer than any in the code. */
static void add_block(struct buffer *out, const char *language, const char *code)
{
    struct buffer fence = { 0 };
    buffer_add_text(&fence, "```");
    while (strstr(code, fence.bytes))
        buffer_add_char(&fence, '`');
    buffer_printf(out, "%s%s\n%s%s%s\n", fence.bytes, language, code,
                  text_ends_with(code, "\n") ? "" : "\n", fence.bytes);
    buffer_free(&fence);
}

static void add_file(struct arena *arena, struct buffer *out, const struct subject *subject,
                     const struct patched_file *file)
{
    buffer_printf(out, "\n## The patch to %s\n", subject->matrix->files.items[file->file].path);
    add_block(out, "diff", file->diff);
    if (file->imports.count) {
        buffer_add_text(out, "Its imports:\n");
        add_block(out, "python", strings_join(arena, file->imports, "\n"));
    }
    if (file->function_code.count) {
        buffer_add_text(out, "The changed functions, as they now stand:\n");
        add_block(out, "python", strings_join(arena, file->function_code, "\n\n"));
    }
}

static void add_lines(struct buffer *out, char sign, struct strings lines)
{
    for (size_t i = 0; i < lines.count && i < LISTED_LINES; i++) {
        int size = (int)strnlen(lines.items[i], LINE_BYTES);
        while ((lines.items[i][size] & 0xc0) == 0x80)
            size++;
        buffer_printf(out, "    %c%.*s%s\n", sign, size, lines.items[i],
                      lines.items[i][size] ? " ..." : "");
    }
}

static void add_survivors(struct arena *arena, struct buffer *out, const struct matrix *matrix,
                          struct ids survivors)
{
    buffer_add_text(out, "\n## Surviving mutants\n");
    buffer_add_text(out, survivors.count
                             ? "No test notices these bugs. Write tests that pass on the correct "
                               "code (-) and fail on the buggy code (+).\n"
                             : "None. Write tests that check the patch more directly.\n");
    for (size_t i = 0; i < survivors.count && i < LISTED_SURVIVORS; i++) {
        const struct mutant *mutant = &matrix->mutants.items[survivors.items[i]];
        buffer_printf(out, "\n%s (%s)\n", mutant->id, mutant->class ? mutant->class : "bug");
        for (size_t e = 0; e < mutant->edits.count; e++) {
            struct edit edit = mutant->edits.items[e];
            struct edit_lines lines = edit_lines(arena, matrix, edit);
            buffer_printf(out, "    %s:%u\n", matrix->files.items[edit.file].path, lines.first);
            add_lines(out, '-', lines.before);
            add_lines(out, '+', lines.after);
        }
    }
    if (survivors.count > LISTED_SURVIVORS)
        buffer_printf(out, "\nAnd %zu more.\n", survivors.count - LISTED_SURVIVORS);
}

char *prompt_write(struct arena *arena, const struct subject *subject, struct ids survivors)
{
    const char *kind = subject->bench ? "properties" : "pytest tests";
    struct buffer out = { 0 };
    buffer_printf(&out,
                  "Write %s for the patch below. Each will be run on the patched code and on buggy "
                  "variants of it (mutants), and kept only if it passes on the one and fails on "
                  "some of the others.\n",
                  kind);
    for (size_t i = 0; i < subject->files.count; i++)
        add_file(arena, &out, subject, &subject->files.items[i]);
    if (subject->sample) {
        buffer_add_text(&out, "\n## The bench\nYours are added to " BENCH_PROPERTIES
                              ", and may use its helpers. The tree that they get is laid out "
                              "like " BENCH_TREES "/clean.\n");
        add_block(&out, "python", subject->sample);
    }
    add_survivors(arena, &out, subject->matrix, survivors);
    buffer_printf(&out, "\n## Rules\nA test that breaks a rule is dropped unrun.\n%s",
                  contract_text(arena, subject->bench));
    if (subject->offered.count)
        buffer_printf(&out, "- Of the project's functions and classes, that leaves: %s.\n",
                      strings_join(arena, subject->offered, ", "));
    buffer_printf(&out, "\nReply with up to ten %s in one Python code block.\n", kind);
    return buffer_finish(&out, arena);
}
