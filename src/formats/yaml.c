#include "formats/yaml.h"

#include <string.h>
#include <yaml.h>

#include "base/file.h"

enum { LIMIT_BYTES = 1 << 20, LIMIT_DEPTH = 16 };

struct reader {
    struct arena *arena;
    const char *path;
    yaml_parser_t parser;
    yaml_event_t event;
    struct error *err;
};

static bool refuse(struct reader *reader, size_t line, const char *cause)
{
    error_set(reader->err, ERROR_INPUT, "%s:%zu: %s", reader->path, line + 1, cause);
    return FAIL_HINT(reader->err, "write one 'key: value' a line, indent with spaces, and quote "
                                  "values that hold ': ', ' #' or '*'");
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) ||
           refuse(reader, reader->parser.problem_mark.line, reader->parser.problem);
}

static bool read_value(struct reader *reader, struct value *value, int depth);

static bool read_member(struct reader *reader, struct value *parent, int depth)
{
    struct value key = { 0 }, member = { 0 };
    if (parent->shape == SHAPE_MAP) {
        if (!read_value(reader, &key, depth) || !advance(reader))
            return false;
        if (key.shape != SHAPE_TEXT)
            return refuse(reader, key.line - 1, "a key must be text");
        for (size_t i = 0; i < parent->members.count; i++)
            if (text_equal(parent->members.items[i].key, key.text))
                return refuse(reader, key.line - 1,
                              arena_printf(reader->arena, "'%s' is given twice", key.text));
    }
    if (!read_value(reader, &member, depth))
        return false;
    member.key = key.text;
    member.line = key.text ? key.line : member.line;
    LIST_PUSH(reader->arena, &parent->members, member);
    return true;
}

static bool read_value(struct reader *reader, struct value *value, int depth)
{
    const yaml_event_t *event = &reader->event;
    value->line = event->start_mark.line + 1;
    if (event->type == YAML_SCALAR_EVENT) {
        value->text =
            arena_copy(reader->arena, event->data.scalar.value, event->data.scalar.length);
        bool nothing = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                       (!*value->text || text_in_list("~|null|Null|NULL", '|', value->text));
        value->shape = nothing ? SHAPE_NOTHING : SHAPE_TEXT;
        return true;
    }
    if (event->type == YAML_ALIAS_EVENT || depth == LIMIT_DEPTH)
        return refuse(reader, event->start_mark.line,
                      depth == LIMIT_DEPTH ? "it is nested over 16 deep" : "aliases are not read");
    value->shape = event->type == YAML_MAPPING_START_EVENT ? SHAPE_MAP : SHAPE_LIST;
    while (advance(reader)) {
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_member(reader, value, depth + 1))
            return false;
    }
    return false;
}

static bool read_stream(struct reader *reader, struct value *root)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct value document = { 0 };
        if (!advance(reader) || !read_value(reader, &document, 0))
            return false;
        if (document.shape && root->shape)
            return refuse(reader, document.line - 1, "a second document starts here");
        *root = document.shape ? document : *root;
    }
    return false;
}

bool yaml_read_file(struct arena *arena, const char *path, struct value *root, struct error *err)
{
    char *text;
    *root = (struct value){ .line = 1 };
    if (!file_read_text(arena, path, &text, err))
        return false;
    if (strlen(text) > LIMIT_BYTES)
        return FAIL(err, ERROR_INPUT, "'%s' is over the limit of 1 MiB", path);
    struct reader reader = { .arena = arena, .path = path, .err = err };
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    bool ok = read_stream(&reader, root);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok;
}
