#include "base/json.h"

#include <math.h>
#include <string.h>

static void put_quoted(struct buffer *out, const char *text, size_t size)
{
    buffer_add_char(out, '"');
    size_t plain = 0;
    for (size_t at = 0; at < size;) {
        unsigned char c = (unsigned char)text[at];
        size_t length = c < 0x80 ? 1 : text_utf8_length(text + at, size - at);
        if (length && c >= 0x20 && c != '"' && c != '\\' && c != 0x7f) {
            at += length;
            continue;
        }
        buffer_add(out, text + plain, at - plain);
        if (c == '"' || c == '\\' || c == '\n')
            buffer_printf(out, "\\%c", c == '\n' ? 'n' : c);
        else
            buffer_printf(out, "\\u%04x", c);
        plain = ++at;
    }
    buffer_add(out, text + plain, size - plain);
    buffer_add_char(out, '"');
}

static void flush(struct json_writer *out)
{
    if (!out->file || !out->text.size)
        return;
    fwrite(out->text.bytes, 1, out->text.size, out->file);
    buffer_clear(&out->text);
}

static void begin_value(struct json_writer *out, const char *key)
{
    if (out->text.size > 65536)
        flush(out);
    if (out->after_value)
        buffer_add_char(&out->text, ',');
    if (out->depth && out->depth <= out->line_depth)
        buffer_printf(&out->text, "\n%*s", out->depth * 2, "");
    else if (out->after_value && out->line_depth)
        buffer_add_char(&out->text, ' ');
    if (key) {
        put_quoted(&out->text, key, strlen(key));
        buffer_add_text(&out->text, out->line_depth ? ": " : ":");
    }
    out->after_value = true;
}

void json_open(struct json_writer *out, const char *key, char bracket)
{
    begin_value(out, key);
    buffer_add_char(&out->text, bracket);
    out->depth++;
    out->after_value = false;
}

void json_close(struct json_writer *out, char bracket)
{
    if (--out->depth < out->line_depth && out->after_value)
        buffer_printf(&out->text, "\n%*s", out->depth * 2, "");
    buffer_add_char(&out->text, bracket);
    out->after_value = out->depth > 0;
    if (out->depth)
        return;
    buffer_add_char(&out->text, '\n');
    flush(out);
    if (out->file)
        buffer_free(&out->text);
}

void json_put_bytes(struct json_writer *out, const char *key, struct bytes bytes)
{
    begin_value(out, key);
    put_quoted(&out->text, bytes.data ? bytes.data : "", bytes.size);
}

void json_put_text(struct json_writer *out, const char *key, const char *text)
{
    if (text)
        json_put_bytes(out, key, (struct bytes){ text, strlen(text) });
    else
        json_put_null(out, key);
}

void json_put_strings(struct json_writer *out, const char *key, struct strings list)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < list.count; i++)
        json_put_text(out, NULL, list.items[i]);
    json_close(out, ']');
}

void json_put_integer(struct json_writer *out, const char *key, long long value)
{
    begin_value(out, key);
    buffer_printf(&out->text, "%lld", value);
}

void json_put_number(struct json_writer *out, const char *key, double value, int decimals)
{
    if (!isfinite(value)) {
        json_put_null(out, key);
        return;
    }
    begin_value(out, key);
    struct buffer *text = &out->text;
    buffer_printf(text, "%.*f", decimals, value);
    while (decimals-- > 1 && text->bytes[text->size - 1] == '0')
        text->bytes[--text->size] = '\0';
}

void json_put_bool(struct json_writer *out, const char *key, bool value)
{
    begin_value(out, key);
    buffer_add_text(&out->text, value ? "true" : "false");
}

void json_put_null(struct json_writer *out, const char *key)
{
    begin_value(out, key);
    buffer_add_text(&out->text, "null");
}
