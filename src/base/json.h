/* json.h: writes JSON as a stream, so that a large matrix is never held twice. Read with jansson.
 */
#ifndef KILLRATE_BASE_JSON_H
#define KILLRATE_BASE_JSON_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/text.h"

/* Set `file` to stream there; without one the text gathers in `text`, which the caller frees.
 * Values nested no deeper than `line_depth` start a line. In every call `key` is the member's name
 * inside an object, and NULL elsewhere. */
struct json_writer {
    FILE *file;
    int line_depth;
    struct buffer text;
    int depth;
    bool after_value;
};

/* `bracket` is '{' or '[', then '}' or ']'. Closing the outermost value ends the line. */
void json_open(struct json_writer *out, const char *key, char bracket);
void json_close(struct json_writer *out, char bracket);
/* NULL is null. A byte that is not UTF-8 is written as the Latin-1 character. */
void json_put_text(struct json_writer *out, const char *key, const char *text);
void json_put_bytes(struct json_writer *out, const char *key, struct bytes bytes);
void json_put_strings(struct json_writer *out, const char *key, struct strings list);
void json_put_integer(struct json_writer *out, const char *key, long long value);
/* Rounded to `decimals`; NAN is null. */
void json_put_number(struct json_writer *out, const char *key, double value, int decimals);
void json_put_bool(struct json_writer *out, const char *key, bool value);
void json_put_null(struct json_writer *out, const char *key);

#endif
