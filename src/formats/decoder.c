#include "formats/decoder.h"

#include <fcntl.h>
#include <uchar.h>
#include <unistd.h>

enum { LONGEST_CHARACTER = 4, PIECE_BYTES = 1 << 16 };

static void add_character(struct buffer *text, uint32_t code)
{
    static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_add_char(text, (char)(leads[more] | code >> 6 * more));
    while (more--)
        buffer_add_char(text, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

static uint32_t windows_1252(unsigned char byte)
{
    static const char16_t from_0x80[] = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
    return byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

static uint32_t unit_at(const struct decoder *decoder, size_t at)
{
    const unsigned char *b = (const unsigned char *)decoder->held.bytes + at;
    return (uint32_t)(decoder->encoding == ENCODING_UTF16_LE ? b[1] << 8 | b[0] : b[0] << 8 | b[1]);
}

/* Each returns how many of the held bytes it used. */
static size_t take_utf16(struct decoder *decoder, bool last)
{
    size_t at = 0, size = decoder->held.size;
    while (at + 2 <= size) {
        uint32_t code = unit_at(decoder, at);
        bool high = code >> 10 == 0x36;
        if (high && at + 4 > size && !last)
            break;
        at += 2;
        if (high && at + 2 <= size && unit_at(decoder, at) >> 10 == 0x37) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(decoder, at) & 0x3ff));
            at += 2;
        }
        add_character(&decoder->text, code >> 11 == 0x1b ? '?' : code);
    }
    return at;
}

static size_t take_utf8(struct decoder *decoder, bool last)
{
    const char *bytes = buffer_text(&decoder->held);
    size_t at = 0, copied = 0, size = decoder->held.size;
    while (at < size) {
        size_t length =
            (unsigned char)bytes[at] < 0x80 ? 1 : text_utf8_length(bytes + at, size - at);
        if (!length && !last && size - at < LONGEST_CHARACTER)
            break;
        if (!length) {
            buffer_add(&decoder->text, bytes + copied, at - copied);
            add_character(&decoder->text, windows_1252((unsigned char)bytes[at]));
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
    buffer_add(&decoder->held, bytes, size);
    if (!decoder->encoding && (decoder->held.size >= 2 || last))
        decoder->encoding = text_encoding(decoder->held.bytes, decoder->held.size);
    if (decoder->encoding)
        buffer_drop(&decoder->held, decoder->encoding == ENCODING_UTF8 ? take_utf8(decoder, last)
                                                                       : take_utf16(decoder, last));
    bool first = !decoder->begun;
    decoder->begun |= decoder->text.size > 0;
    if (first && text_starts_with(buffer_text(&decoder->text), "\xef\xbb\xbf"))
        buffer_drop(&decoder->text, 3);
    return (struct bytes){ buffer_text(&decoder->text), decoder->text.size };
}

void decoder_free(struct decoder *decoder)
{
    buffer_free(&decoder->held);
    buffer_free(&decoder->text);
}

bool stream_file(const char *path, bool (*take)(void *context, const char *bytes, size_t size),
                 void *context, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_SYSTEM(err, "cannot read '%s'", path);
    char piece[PIECE_BYTES];
    ssize_t size;
    while ((size = read(fd, piece, sizeof piece)) > 0 && take(context, piece, (size_t)size))
        continue;
    bool ok = size >= 0 || FAIL_SYSTEM(err, "cannot read '%s'", path);
    close(fd);
    return ok;
}
