/* Fills in the templates of #mutate! directives. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "syntax/dialect.h"
#include "syntax/query.h"

/* A number literal moved by `step`, with its suffix (10u, 1.5f, 3n) kept. */
static char *step_number(struct arena *arena, const char *literal, int step)
{
    char *digits = arena_strdup(arena, literal), *end = digits;
    for (const char *at = literal; *at; at++)
        if (*at != '_' && *at != '\'')
            *end++ = *at;
    *end = '\0';
    const char *mark = digits[0] == '0' && digits[1] ? strchr("xob", tolower(digits[1])) : NULL;
    int base = !mark ? 10 : *mark == 'x' ? 16 : *mark == 'o' ? 8 : 2;
    if (!mark && digits[0] == '0' && isdigit((unsigned char)digits[1]) && !strchr(digits, '.'))
        base = 8;
    errno = 0;
    long long whole = strtoll(digits + (mark ? 2 : 0), &end, base);
    if (base == 10 && *end && strchr(".eE", *end)) {
        double real = strtod(digits, &end);
        real = real + step == real ? real / 2 : real + step;
        const char *text = arena_printf(arena, "%.15g", real);
        return arena_printf(arena, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", end);
    }
    if (errno || end == digits || whole == INT64_MAX || whole + step < 0)
        return NULL;
    return base == 16 ? arena_printf(arena, "0x%llx%s", whole + step, end)
                      : arena_printf(arena, "%lld%s", whole + step, end);
}

static char *plus_one(struct arena *arena, const char *text)
{
    return step_number(arena, text, 1);
}

static char *minus_one(struct arena *arena, const char *text)
{
    return step_number(arena, text, -1);
}

static char *inner(struct arena *arena, const char *text)
{
    size_t size = strlen(text);
    return size < 2 ? NULL : arena_copy(arena, text + 1, size - 2);
}

static const struct {
    const char *name;
    char *(*apply)(struct arena *arena, const char *text);
} modifiers[] = {
    { "", arena_strdup }, { ":+1", plus_one }, { ":-1", minus_one }, { ":inner", inner }
};

/* What ends a statement that is put before the node: a new line with its indentation, or "; ". */
static const char *break_before(struct arena *arena, struct bytes source, TSNode node)
{
    uint32_t column = ts_node_start_point(node).column;
    const char *line = source.data + ts_node_start_byte(node) - column;
    if (strspn(line, " \t") < column)
        return "; ";
    bool crlf = line - source.data > 1 && line[-2] == '\r';
    return arena_printf(arena, "%s%.*s", crlf ? "\r\n" : "\n", (int)column, line);
}

static const char *first_result_type(struct arena *arena, struct bytes source, TSNode node)
{
    TSNode type = node_results(node);
    if (node_is(type, "parameter_list"))
        type = ts_node_named_child_count(type) ? node_field(ts_node_named_child(type, 0), "type")
                                               : (TSNode){ 0 };
    return ts_node_is_null(type) ? NULL : node_text(arena, source, type);
}

/* Of a macro's tokens. NULL if it has several lines, since a copy would add to them. */
static const char *first_argument(struct arena *arena, struct bytes source, TSNode tokens)
{
    TSNode last = ts_node_child(tokens, 0);
    uint32_t start = ts_node_end_byte(last);
    while (!node_is(last, ",") && !ts_node_is_null(ts_node_next_sibling(last)))
        last = ts_node_next_sibling(last);
    char *text =
        text_trim(arena_copy(arena, source.data + start, ts_node_start_byte(last) - start));
    return strchr(text, '\n') ? NULL : text;
}

static const char *fill(struct arena *arena, const struct match *match, const char *field)
{
    size_t size = strcspn(field, ":");
    TSNode node = match_node(match, arena_copy(arena, field, size));
    if (!ts_node_is_null(node) && text_equal(field + size, ":break"))
        return break_before(arena, match->source, node);
    if (!ts_node_is_null(node) && text_equal(field + size, ":result"))
        return first_result_type(arena, match->source, node);
    if (!ts_node_is_null(node) && text_equal(field + size, ":first"))
        return first_argument(arena, match->source, node);
    for (size_t i = 0; i < COUNT_OF(modifiers) && !ts_node_is_null(node); i++)
        if (text_equal(modifiers[i].name, field + size))
            return modifiers[i].apply(arena, node_text(arena, match->source, node));
    return NULL;
}

char *match_expand(struct arena *arena, const struct match *match, const char *template)
{
    struct buffer text = { 0 };
    for (const char *field; (field = strstr(template, "${")) && strchr(field, '}');) {
        size_t size = strcspn(field, "}");
        const char *value = fill(arena, match, arena_copy(arena, field + 2, size - 2));
        if (!value) {
            buffer_free(&text);
            return NULL;
        }
        buffer_add(&text, template, (size_t)(field - template));
        buffer_add_text(&text, value);
        template = field + size + 1;
    }
    buffer_add_text(&text, template);
    return buffer_finish(&text, arena);
}
