#include "syntax/toml.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "syntax/language.h"

enum { LIMIT_DEPTH = 16 };

const TSLanguage *tree_sitter_toml(void);

struct reader {
    struct arena *arena;
    const char *path, *text;
    struct error *err;
};

static bool is(TSNode node, const char *types)
{
    return text_in_list(types, '|', ts_node_type(node));
}

static size_t line_of(TSNode node)
{
    return ts_node_start_point(node).row + 1;
}

static char *source_of(const struct reader *reader, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    return arena_copy(reader->arena, reader->text + start, ts_node_end_byte(node) - start);
}

static bool refuse(const struct reader *reader, TSNode node, const char *cause)
{
    error_set(reader->err, ERROR_INPUT, "%s:%zu: %s", reader->path, line_of(node), cause);
    return FAIL_HINT(reader->err, "write TOML 1.0: one 'key = value' a line, each key once, text "
                                  "in quotes, and true or false in lower case");
}

/* TOML's escapes are JSON's, and one more for eight digits. Moves past it. */
static void add_escape(struct arena *arena, struct buffer *text, const char **at)
{
    int size = (*at)[1] == 'U' ? 10 : (*at)[1] == 'u' ? 6 : 2;
    const char *escape = arena_printf(arena, "\"%.*s\"", size, *at);
    unsigned long code = strtoul(escape + 3, NULL, 16);
    if (size == 10)
        escape = code < 0x10000 ? arena_printf(arena, "\"\\u%04lx\"", code)
                                : arena_printf(arena, "\"\\u%04lx\\u%04lx\"", 0xd7c0 + (code >> 10),
                                               0xdc00 + (code & 0x3ff));
    json_t *character = json_loads(escape, JSON_DECODE_ANY, NULL);
    buffer_add_text(text, character ? json_string_value(character) : "?");
    json_decref(character);
    *at += strnlen(*at, (size_t)size);
}

static const char *unquote(struct arena *arena, char *quoted)
{
    size_t fence = quoted[1] == *quoted && quoted[2] == *quoted ? 3 : 1;
    quoted[strlen(quoted) - fence] = '\0';
    struct buffer text = { 0 };
    for (const char *at = quoted + fence + (quoted[fence] == '\n'); *at;)
        if (*at != '\\' || *quoted == '\'')
            buffer_add_char(&text, *at++);
        else if (at[1] == '\n')
            at += 1 + strspn(at + 1, " \t\n");
        else
            add_escape(arena, &text, &at);
    return buffer_finish(&text, arena);
}

static const char *text_of(const struct reader *reader, TSNode node)
{
    struct arena *arena = reader->arena;
    char *source = source_of(reader, node);
    if (is(node, "string|quoted_key"))
        return unquote(arena, source);
    if (!is(node, "integer|float"))
        return source;
    char *digits = strings_join(arena, text_split(arena, source, '_'), "");
    int base = *digits != '0'     ? 10
               : digits[1] == 'x' ? 16
               : digits[1] == 'o' ? 8
               : digits[1] == 'b' ? 2
                                  : 10;
    return base == 10 ? digits : arena_printf(arena, "%llu", strtoull(digits + 2, NULL, base));
}

/* The map's member with that key. A new one is nothing. */
static struct value *member_of(struct arena *arena, struct value *map, const char *key, size_t line)
{
    for (size_t i = 0; i < map->members.count; i++)
        if (text_equal(map->members.items[i].key, key))
            return &map->members.items[i];
    LIST_PUSH(arena, &map->members, (struct value){ .key = key, .line = line });
    return &map->members.items[map->members.count - 1];
}

/* Where the key leads from `map`, or NULL on an error. Keys of a list go to its last table. */
static struct value *follow(const struct reader *reader, struct value *map, TSNode key, int depth)
{
    if (is(key, "dotted_key") && depth == LIMIT_DEPTH)
        return refuse(reader, key, "it is nested over 16 deep"), NULL;
    if (is(key, "dotted_key")) {
        map = follow(reader, map, ts_node_named_child(key, 0), depth + 1);
        return map ? follow(reader, map, ts_node_named_child(key, 1), depth) : NULL;
    }
    if (map->shape == SHAPE_LIST && map->members.count)
        map = &map->members.items[map->members.count - 1];
    if (map->shape == SHAPE_TEXT || map->shape == SHAPE_LIST)
        return refuse(reader, key, "a value is used as a table"), NULL;
    map->shape = SHAPE_MAP;
    return member_of(reader->arena, map, text_of(reader, key), line_of(key));
}

static struct value *add_item(struct arena *arena, struct value *list, TSNode node)
{
    list->shape = SHAPE_LIST;
    LIST_PUSH(arena, &list->members, (struct value){ .line = line_of(node) });
    return &list->members.items[list->members.count - 1];
}

static bool read_value(const struct reader *reader, TSNode node, struct value *value, int depth);

/* A pair, or a table with its header. */
static bool read_entry(const struct reader *reader, TSNode node, struct value *map, int depth)
{
    struct value *value = follow(reader, map, ts_node_named_child(node, 0), 0);
    if (!value)
        return false;
    enum value_shape shape = is(node, "pair")    ? SHAPE_NOTHING
                             : is(node, "table") ? SHAPE_MAP
                                                 : SHAPE_LIST;
    if (value->shape && value->shape != shape)
        return refuse(reader, node, arena_printf(reader->arena, "'%s' is given twice", value->key));
    return read_value(reader, shape == SHAPE_NOTHING ? ts_node_named_child(node, 1) : node,
                      shape == SHAPE_LIST ? add_item(reader->arena, value, node) : value,
                      depth + 1);
}

static bool read_value(const struct reader *reader, TSNode node, struct value *value, int depth)
{
    if (depth > LIMIT_DEPTH)
        return refuse(reader, node, "it is nested over 16 deep");
    value->shape = is(node, "document|table|table_array_element|inline_table") ? SHAPE_MAP
                   : is(node, "array")                                         ? SHAPE_LIST
                                                                               : SHAPE_TEXT;
    if (value->shape == SHAPE_TEXT) {
        value->text = text_of(reader, node);
        return true;
    }
    for (uint32_t i = 0; i < ts_node_named_child_count(node); i++) {
        TSNode child = ts_node_named_child(node, i);
        if (is(child, "comment|bare_key|quoted_key|dotted_key"))
            continue;
        if (value->shape == SHAPE_MAP
                ? !read_entry(reader, child, value, depth)
                : !read_value(reader, child, add_item(reader->arena, value, child), depth + 1))
            return false;
    }
    return true;
}

/* The innermost, since one error may make a whole table an error. */
static TSNode first_error(TSNode node)
{
    for (uint32_t i = 0; i < ts_node_child_count(node);)
        if (ts_node_has_error(ts_node_child(node, i))) {
            node = ts_node_child(node, i);
            i = 0;
        } else {
            i++;
        }
    return node;
}

bool toml_read_tool(struct arena *arena, const char *path, const char *text, const char *name,
                    struct value *table, struct error *err)
{
    *table = (struct value){ 0 };
    if (!strstr(text, name))
        return true;
    struct reader reader = { arena, path, text, err };
    struct value root = { 0 };
    TSTree *tree = grammar_parse(tree_sitter_toml(), (struct bytes){ text, strlen(text) });
    TSNode document = ts_tree_root_node(tree);
    bool ok = ts_node_has_error(document) ? refuse(&reader, first_error(document), "malformed TOML")
                                          : read_value(&reader, document, &root, 0);
    ts_tree_delete(tree);
    if (!ok)
        return !text_matches(
            text, arena_printf(arena, "^[[ \t\"']*tool[] \t\n.\"']+%s|^[[ \t]*tool *[]=]", name));
    *table = *member_of(arena, member_of(arena, &root, "tool", 0), name, 0);
    return true;
}
