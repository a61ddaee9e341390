#include "formats/json_file.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

/* The closing quote, or the last character of the text. */
static char *string_end(char *at)
{
    while (at[1] && *++at != '"')
        at += *at == '\\' && at[1];
    return at;
}

/* 0 unless a comment starts here. */
static size_t comment_length(const char *at)
{
    if (*at == '#' || text_starts_with(at, "//"))
        return strcspn(at, "\n");
    if (!text_starts_with(at, "/*"))
        return 0;
    const char *end = strstr(at + 2, "*/");
    return end ? (size_t)(end + 2 - at) : strlen(at);
}

/* Overwrites what strict JSON forbids with spaces, so that lines keep their numbers. Returns where
 * the nesting gets too deep, or NULL. */
static const char *make_strict(char *text)
{
    char *comma = NULL;
    size_t depth = 0;
    for (char *at = text; *at; at++) {
        for (size_t left = comment_length(at); left--;)
            at[left] = at[left] == '\n' ? '\n' : ' ';
        if (isspace((unsigned char)*at))
            continue;
        bool closes = *at == ']' || *at == '}';
        if (closes && comma)
            *comma = ' ';
        comma = *at == ',' ? at : NULL;
        depth -= closes && depth;
        if ((*at == '[' || *at == '{') && ++depth > JSON_FILE_DEPTH_LIMIT)
            return at;
        if (*at == '"')
            at = string_end(at);
    }
    return NULL;
}

static bool parse(const char *path, char *text, json_t **root, struct error *err)
{
    const char *too_deep = make_strict(text);
    if (too_deep) {
        size_t line = 1;
        for (; text < too_deep; text++)
            line += *text == '\n';
        return FAIL(err, ERROR_INPUT, "%s:%zu: it nests more than %d levels deep", path, line,
                    JSON_FILE_DEPTH_LIMIT);
    }
    if (!*text_trim(text))
        return FAIL(err, ERROR_INPUT, "%s:1: it is empty", path);
    json_error_t problem;
    *root = json_loads(text, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
    return *root ||
           FAIL(err, ERROR_INPUT, "%s:%d: malformed JSON: %s", path, problem.line, problem.text);
}

bool json_file_read(const char *path, size_t limit_mib, json_t **root, struct error *err)
{
    struct stat status;
    *root = NULL;
    if (stat(path, &status) == 0 && (size_t)status.st_size > limit_mib << 20)
        return FAIL(err, ERROR_INPUT, "'%s' is larger than the limit of %zu MiB", path, limit_mib);
    struct arena *arena = arena_new();
    char *text;
    bool ok = file_read_text(arena, path, &text, err) && parse(path, text, root, err);
    arena_free(arena);
    return ok;
}

struct value json_as_value(struct arena *arena, json_t *json)
{
    struct value value = { .shape = !json || json_is_null(json) ? SHAPE_NOTHING
                                    : json_is_object(json)      ? SHAPE_MAP
                                    : json_is_array(json)       ? SHAPE_LIST
                                                                : SHAPE_TEXT };
    value.text = json_is_boolean(json) ? (json_is_true(json) ? "true" : "false")
                 : json_is_integer(json)
                     ? arena_printf(arena, "%lld", (long long)json_integer_value(json))
                 : json_is_real(json) ? arena_printf(arena, "%.15g", json_real_value(json))
                                      : arena_strdup(arena, json_string_value(json));
    for (size_t i = 0; i < json_array_size(json); i++)
        LIST_PUSH(arena, &value.members, json_as_value(arena, json_array_get(json, i)));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        struct value member = json_as_value(arena, json_object_iter_value(at));
        member.key = arena_strdup(arena, json_object_iter_key(at));
        LIST_PUSH(arena, &value.members, member);
    }
    return value;
}
