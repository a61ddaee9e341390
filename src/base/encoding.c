/* The part of text.h that deals with encodings. */
#include <string.h>

#include "base/decoder.h"
#include "base/text.h"

size_t text_utf8_length(const char *text, size_t size)
{
    static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
    if (!size)
        return 0;
    unsigned char first = (unsigned char)text[0];
    if (first < 0x80)
        return 1;
    size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first > 0xf4 || length > size)
        return 0;
    uint32_t code = first & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | ((unsigned char)text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

enum encoding text_encoding(const char *text, size_t size)
{
    const unsigned char *b = (const unsigned char *)text;
    if (size >= 2 && ((b[0] == 0xff && b[1] == 0xfe) || (b[0] && !b[1])))
        return ENCODING_UTF16_LE;
    if (size >= 2 && ((b[0] == 0xfe && b[1] == 0xff) || (!b[0] && b[1])))
        return ENCODING_UTF16_BE;
    return ENCODING_UTF8;
}

char *text_decode(struct arena *arena, struct bytes raw)
{
    struct decoder decoder = { 0 };
    raw = decoder_take(&decoder, raw.data, raw.size, true);
    size_t at = 0, size = 0;
    while (raw.size - at >= 3 && memcmp(raw.data + at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    char *text = arena_alloc(arena, raw.size + 1, 1);
    for (; at < raw.size; at++) {
        char c = raw.data[at];
        if (c == '\r' && at + 1 < raw.size && raw.data[at + 1] == '\n')
            continue;
        /* A NUL would hide the rest of the file from the reader; this it can complain about. */
        text[size++] = (char)(c == '\r' ? '\n' : c ? c : '\x1a');
    }
    decoder_free(&decoder);
    return text;
}

char *text_printable(struct arena *arena, const char *text)
{
    struct buffer out = { 0 };
    for (size_t left = strlen(text); left;) {
        unsigned char first = (unsigned char)*text;
        size_t length = text_utf8_length(text, left);
        bool c1_control = length == 2 && first == 0xc2 && (unsigned char)text[1] < 0xa0;
        if (!length || first < 0x20 || first == 0x7f || c1_control) {
            length = 1;
            if (first == '\n' || first == '\t')
                buffer_add_text(&out, first == '\n' ? "\\n" : "\\t");
            else
                buffer_printf(&out, "\\x%02x", first);
        } else {
            buffer_add(&out, text, length);
        }
        text += length;
        left -= length;
    }
    return buffer_finish(&out, arena);
}
