#include "formats/results.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"

const char *test_case_field(const struct test_case *test, const char *key)
{
    for (size_t i = 0; i + 1 < test->fields.count; i += 2)
        if (text_equal(test->fields.items[i], key))
            return test->fields.items[i + 1];
    return NULL;
}

void *results_new(size_t size, const char *name, struct results_sink sink)
{
    struct arena *arena = arena_new();
    struct results *reader = arena_alloc(arena, 1, size);
    *reader = (struct results){ .arena = arena, .name = arena_strdup(arena, name), .sink = sink };
    return reader;
}

void results_notice(const struct results *reader, enum notice notice, const char *group,
                    const char *message)
{
    if (reader->sink.notice)
        reader->sink.notice(reader->sink.context, notice, group, message);
}

void results_add_message(struct buffer *message, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bool inside_character = ((unsigned char)text[i] & 0xc0) == 0x80;
        if (message->size >= RESULTS_MESSAGE_BYTES && !(i && inside_character))
            return;
        if (!isspace((unsigned char)text[i]))
            buffer_add_char(message, text[i]);
        else if (message->size && message->bytes[message->size - 1] != ' ')
            buffer_add_char(message, ' ');
    }
}

static void end_line(struct results *reader)
{
    struct buffer *line = &reader->line;
    for (size_t i = 0; i < line->size; i++)
        if (!line->bytes[i])
            line->bytes[i] = '?';
    while (line->size && line->bytes[line->size - 1] == '\r')
        line->bytes[--line->size] = '\0';
    reader->line_number++;
    reader->take_line(reader, line->bytes);
    buffer_clear(line);
}

static void split_lines(struct results *reader, struct bytes text)
{
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        size_t size = (size_t)((newline ? newline : end) - at);
        size_t room = RESULTS_LINE_LIMIT_BYTES - reader->line.size;
        buffer_add(&reader->line, at, size < room ? size : room);
        if (!newline)
            return;
        end_line(reader);
        at = newline + 1;
    }
}

bool results_feed(void *context, const char *bytes, size_t size)
{
    struct results *reader = context;
    if (reader->take_bytes)
        return reader->take_bytes(reader, bytes, size);
    split_lines(reader, decoder_take(&reader->decoder, bytes, size, false));
    return true;
}

bool results_close(struct results *reader, struct error *err)
{
    if (reader->take_line) {
        split_lines(reader, decoder_take(&reader->decoder, "", 0, true));
        if (reader->line.size)
            end_line(reader);
    }
    bool ok = reader->finish(reader, err);
    decoder_free(&reader->decoder);
    buffer_free(&reader->line);
    arena_free(reader->arena);
    return ok;
}

bool results_read_file(struct results *reader, const char *path, struct error *err)
{
    struct error ignored;
    bool read = file_stream(path, results_feed, reader, err);
    return results_close(reader, read ? err : &ignored) && read;
}
