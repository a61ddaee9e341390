#include "formats/xml.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

#include "base/decoder.h"

enum { SLICE_BYTES = 1 << 16, LONGEST_REFERENCE = 12 };

struct xml {
    struct arena *arena;
    const char *name;
    struct xml_handlers handlers;
    XML_Parser parser;
    struct decoder decoder;
    struct buffer pending; /* decoded, and not yet parsed */
    size_t blotted;        /* how much of that is free of control characters */
    struct buffer rest;    /* what follows a root element that has just ended */
    size_t depth, roots;
    size_t lines_before; /* in earlier root elements */
    size_t fed_bytes;    /* of this root element */
    size_t open_bytes;   /* of those, the ones in a tag that has not ended */
    bool begun, root_ended;
    const char *problem;
};

size_t xml_line(const struct xml *xml)
{
    return xml->lines_before + XML_GetCurrentLineNumber(xml->parser);
}

void xml_refuse(struct xml *xml, const char *cause)
{
    if (!xml->problem)
        xml->problem = arena_printf(xml->arena, "%s:%zu: %s", xml->name, xml_line(xml), cause);
    XML_StopParser(xml->parser, XML_FALSE);
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (text_equal(*attributes, name))
            return attributes[1];
    return NULL;
}

static const char *local_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static void on_open(void *context, const char *name, const char **attributes)
{
    struct xml *xml = context;
    if (++xml->depth > XML_DEPTH_LIMIT)
        xml_refuse(xml, arena_printf(xml->arena, "elements nest more than %d levels deep",
                                     XML_DEPTH_LIMIT));
    if (!xml->problem)
        xml->handlers.open(xml->handlers.context, local_name(name), attributes);
}

static void on_close(void *context, const char *name)
{
    struct xml *xml = context;
    if (!xml->problem)
        xml->handlers.close(xml->handlers.context, local_name(name));
    if (--xml->depth || xml->problem)
        return;
    /* Expat takes one root only: keep what follows for a new parse. */
    int offset = 0, size = 0;
    const char *input = XML_GetInputContext(xml->parser, &offset, &size);
    offset += XML_GetCurrentByteCount(xml->parser);
    if (input && offset < size)
        buffer_add(&xml->rest, input + offset, (size_t)(size - offset));
    xml->roots++;
    xml->root_ended = true;
    xml->lines_before = xml_line(xml) - 1;
    XML_StopParser(xml->parser, XML_FALSE);
}

static void on_text(void *context, const char *text, int size)
{
    struct xml *xml = context;
    if (!xml->problem)
        xml->handlers.text(xml->handlers.context, text, (size_t)size);
}

static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_declarations)
{
    (void)name, (void)system_id, (void)public_id;
    if (has_declarations)
        xml_refuse(context, "a DOCTYPE that declares entities is not read");
}

static void begin_document(struct xml *xml)
{
    XML_ParserReset(xml->parser, "UTF-8");
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_open, on_close);
    XML_SetCharacterDataHandler(xml->parser, on_text);
    XML_SetStartDoctypeDeclHandler(xml->parser, on_doctype);
    xml->begun = xml->root_ended = false;
    xml->fed_bytes = xml->open_bytes = 0;
}

struct xml *xml_open(const char *name, struct xml_handlers handlers)
{
    struct arena *arena = arena_new();
    struct xml *xml = ARENA_NEW(arena, struct xml);
    *xml = (struct xml){
        .arena = arena, .name = name, .handlers = handlers, .parser = XML_ParserCreate("UTF-8")
    };
    if (!xml->parser)
        abort();
    begin_document(xml);
    return xml;
}

static bool is_forbidden(unsigned long code)
{
    return code < 0x20 && code != '\t' && code != '\n' && code != '\r';
}

/* Overwrites control characters, and references to them. Returns how much of the text is done:
 * a reference at the very end may not be whole yet. */
static size_t blot_controls(struct buffer *text, size_t from, bool last)
{
    for (size_t i = from; i < text->size; i++) {
        char *at = text->bytes + i, *end;
        if (is_forbidden((unsigned char)*at))
            *at = '?';
        if (*at != '&')
            continue;
        if (!last && text->size - i < LONGEST_REFERENCE)
            return i;
        if (at[1] != '#')
            continue;
        char *digits = at + 2 + (at[2] == 'x');
        unsigned long code = strtoul(digits, &end, at[2] == 'x' ? 16 : 10);
        if (end > digits && end - at < LONGEST_REFERENCE && *end == ';' && is_forbidden(code))
            memset(at, '?', (size_t)(end - at) + 1);
    }
    return text->size;
}

static void refuse_malformed(struct xml *xml, bool last)
{
    enum XML_Error code = XML_GetErrorCode(xml->parser);
    if (code == XML_ERROR_NO_ELEMENTS && !xml->depth && xml->roots)
        return;
    const char *cause = XML_ErrorString(code);
    if (last && !xml->begun)
        cause = "it is empty";
    else if (last && xml->depth)
        cause = arena_printf(xml->arena, "it is cut off (%s)", cause);
    xml_refuse(xml, arena_printf(xml->arena, "malformed XML: %s", cause));
}

static void parse(struct xml *xml, const char *text, size_t size, bool last)
{
    struct buffer rest = { 0 };
    while (!xml->problem) {
        for (; !xml->begun && size && strchr(" \t\r\n", *text); size--)
            xml->lines_before += *text++ == '\n';
        xml->begun |= size > 0;
        xml->fed_bytes += size;
        xml->open_bytes += size;
        if (XML_Parse(xml->parser, text, (int)size, last) == XML_STATUS_OK)
            break;
        if (!xml->root_ended) {
            refuse_malformed(xml, last);
            break;
        }
        buffer_free(&rest);
        rest = xml->rest;
        xml->rest = (struct buffer){ 0 };
        text = buffer_text(&rest);
        size = rest.size;
        begin_document(xml);
    }
    buffer_free(&rest);
    XML_Index done = XML_GetCurrentByteIndex(xml->parser);
    if (done >= 0) /* it is not known while expat puts a piece off */
        xml->open_bytes = xml->fed_bytes - (size_t)done;
    if (xml->open_bytes >= XML_TAG_LIMIT_BYTES)
        xml_refuse(xml, arena_printf(xml->arena, "a tag is longer than %d MiB",
                                     XML_TAG_LIMIT_BYTES >> 20));
}

static void take(struct xml *xml, const char *bytes, size_t size, bool last)
{
    struct bytes text = decoder_take(&xml->decoder, bytes, size, last);
    buffer_add(&xml->pending, text.data, text.size);
    xml->blotted = blot_controls(&xml->pending, xml->blotted, last);
    /* Expat reads an open tag again with each piece, so a piece is at least as long as that tag.
     * It ends at the limit, so that a tag cannot pass that unseen. */
    while (xml->blotted && !xml->problem) {
        size_t room = XML_TAG_LIMIT_BYTES - xml->open_bytes;
        size_t piece = xml->blotted < room ? xml->blotted : room;
        if (!last && piece < xml->open_bytes && piece < room)
            break;
        parse(xml, xml->pending.bytes, piece, false);
        buffer_drop(&xml->pending, piece);
        xml->blotted -= piece;
    }
}

bool xml_feed(void *context, const char *bytes, size_t size)
{
    struct xml *xml = context;
    for (size_t at = 0; at < size && !xml->problem; at += SLICE_BYTES)
        take(xml, bytes + at, size - at < SLICE_BYTES ? size - at : SLICE_BYTES, false);
    return !xml->problem;
}

bool xml_close(struct xml *xml, struct error *err)
{
    take(xml, "", 0, true);
    parse(xml, "", 0, true);
    bool ok = !xml->problem || FAIL(err, ERROR_INPUT, "%s", xml->problem);
    XML_ParserFree(xml->parser);
    decoder_free(&xml->decoder);
    buffer_free(&xml->pending);
    buffer_free(&xml->rest);
    arena_free(xml->arena);
    return ok;
}
