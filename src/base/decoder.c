#include "base/decoder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_CHARACTER = 4 };

static void open_converter(struct decoder *decoder)
{
    static const char *const names[] = { [ENCODING_UTF8] = "CP1252",
                                         [ENCODING_UTF16_LE] = "UTF-16LE",
                                         [ENCODING_UTF16_BE] = "UTF-16BE" };
    decoder->converter = iconv_open("UTF-8", names[decoder->encoding]);
    if ((intptr_t)decoder->converter != -1)
        return;
    fprintf(stderr, "error: the C library cannot read %s\nhint: install its gconv modules\n",
            names[decoder->encoding]);
    exit(2);
}

/* Each returns how many of the bytes it used. */
static size_t convert(struct decoder *decoder, const char *bytes, size_t size, bool last)
{
    size_t left = size, unit = decoder->encoding == ENCODING_UTF8 ? 1 : 2;
    if (!decoder->converter)
        open_converter(decoder);
    while (left >= unit) {
        char piece[4096], *in = (char *)bytes + (size - left), *out = piece;
        size_t room = sizeof piece;
        int problem = iconv(decoder->converter, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
        buffer_add(&decoder->text, piece, sizeof piece - room);
        if (problem == EINVAL && !last)
            break;
        if (problem && problem != E2BIG && left >= unit) {
            buffer_add_char(&decoder->text, '?');
            left -= unit;
        }
    }
    return size - left;
}

static size_t take_utf8(struct decoder *decoder, const char *bytes, size_t size, bool last)
{
    size_t at = 0, copied = 0;
    while (at < size) {
        size_t length =
            (unsigned char)bytes[at] < 0x80 ? 1 : text_utf8_length(bytes + at, size - at);
        if (!length && !last && size - at < LONGEST_CHARACTER)
            break;
        if (!length) {
            buffer_add(&decoder->text, bytes + copied, at - copied);
            convert(decoder, bytes + at, 1, true);
            copied = ++at;
        }
        at += length;
    }
    buffer_add(&decoder->text, bytes + copied, at - copied);
    return at;
}

struct bytes decoder_take(struct decoder *decoder, const char *bytes, size_t size, bool last)
{
    buffer_clear(&decoder->text);
    struct buffer joined = decoder->held;
    decoder->held = (struct buffer){ 0 };
    if (joined.size) {
        buffer_add(&joined, bytes, size);
        bytes = joined.bytes;
        size = joined.size;
    }
    if (!decoder->encoding && (size >= 2 || last))
        decoder->encoding = text_encoding(bytes, size);
    size_t used = !decoder->encoding || !size          ? 0
                  : decoder->encoding == ENCODING_UTF8 ? take_utf8(decoder, bytes, size, last)
                                                       : convert(decoder, bytes, size, last);
    if (used < size)
        buffer_add(&decoder->held, bytes + used, size - used);
    buffer_free(&joined);
    bool first = !decoder->begun;
    decoder->begun |= decoder->text.size > 0;
    if (first && text_starts_with(buffer_text(&decoder->text), "\xef\xbb\xbf"))
        buffer_drop(&decoder->text, 3);
    return (struct bytes){ buffer_text(&decoder->text), decoder->text.size };
}

void decoder_free(struct decoder *decoder)
{
    if (decoder->converter)
        iconv_close(decoder->converter);
    buffer_free(&decoder->held);
    buffer_free(&decoder->text);
}
