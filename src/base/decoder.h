/* decoder.h: turns bytes into UTF-8 without a BOM, piece by piece. It takes UTF-8 and UTF-16, and
 * reads a byte that is not UTF-8 as Windows-1252. What is none of these becomes '?'. For a file
 * that is read whole, see text_decode. */
#ifndef KILLRATE_BASE_DECODER_H
#define KILLRATE_BASE_DECODER_H

#include <iconv.h>

#include "base/buffer.h"
#include "base/text.h"

/* Start with all zero. */
struct decoder {
    enum encoding encoding;
    iconv_t converter;  /* opened when it is first needed */
    bool begun;         /* a character has come out */
    struct buffer held; /* the start of a character whose end has not come yet */
    struct buffer text;
};

/* The text that these bytes complete, valid until the next call. `last` ends the stream. */
struct bytes decoder_take(struct decoder *decoder, const char *bytes, size_t size, bool last);
void decoder_free(struct decoder *decoder);

#endif
