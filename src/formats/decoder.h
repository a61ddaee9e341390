/* decoder.h: turns a stream that comes in pieces into UTF-8 without a BOM. It takes UTF-16 too, and
 * reads a byte that is not UTF-8 as Windows-1252. For a file that is read whole, see text_decode.
 */
#ifndef KILLRATE_FORMATS_DECODER_H
#define KILLRATE_FORMATS_DECODER_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

/* Start with all zero. */
struct decoder {
    enum encoding encoding;
    bool begun;         /* a character has come out */
    struct buffer held; /* the start of a character whose end has not come yet */
    struct buffer text;
};

/* The text that these bytes complete, valid until the next call. `last` ends the stream. */
struct bytes decoder_take(struct decoder *decoder, const char *bytes, size_t size, bool last);
void decoder_free(struct decoder *decoder);

/* Hands a file to `take` piece by piece, until that returns false. Fails only if it is unreadable.
 */
bool stream_file(const char *path, bool (*take)(void *context, const char *bytes, size_t size),
                 void *context, struct error *err);

#endif
