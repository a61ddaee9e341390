#include "formats/keep_list.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

enum { LISTED_UNKNOWN = 5, SUGGESTED = 3 };

static const char escape_letters[] = "\"\\/bfnrt", escape_meanings[] = "\"\\/\b\f\n\r\t";

static int hex_digit(char c)
{
    static const char digits[] = "0123456789abcdef";
    const char *at = c ? strchr(digits, tolower((unsigned char)c)) : NULL;
    return at ? (int)(at - digits) : -1;
}

/* Takes the escape after a backslash, and returns its length; 0 if it is none. "\u00XX" is that
 * byte, so that an id need not be UTF-8. */
static size_t take_escape(const char *text, struct buffer *id)
{
    const char *letter = *text ? strchr(escape_letters, *text) : NULL;
    if (letter) {
        buffer_add_char(id, escape_meanings[letter - escape_letters]);
        return 1;
    }
    if (!text_starts_with(text, "u00") || hex_digit(text[3]) < 0 || hex_digit(text[4]) < 0)
        return 0;
    buffer_add_char(id, (char)(hex_digit(text[3]) * 16 + hex_digit(text[4])));
    return 5;
}

/* NULL unless the line is one quoted string, perhaps with a comment after it. */
static const char *unquote(struct arena *arena, const char *line)
{
    struct buffer id = { 0 };
    const char *at = line + 1;
    for (size_t length = 1; *at && *at != '"' && length; at++) {
        if (*at == '\\')
            at += length = take_escape(at + 1, &id);
        else
            buffer_add_char(&id, *at);
    }
    const char *text = buffer_finish(&id, arena);
    if (*at != '"')
        return NULL;
    at += 1 + strspn(at + 1, " \t");
    return !*at || *at == '#' ? text : NULL;
}

static const char *without_comment(struct arena *arena, const char *line)
{
    for (const char *at = strchr(line, '#'); at; at = strchr(at + 1, '#'))
        if (isspace((unsigned char)at[-1]))
            return text_trim(arena_copy(arena, line, (size_t)(at - line)));
    return NULL;
}

/* Also cuts what pasting and joining files leave behind: no-break and zero-width spaces, BOMs. */
static char *trim(char *text)
{
    static const char *const blanks[] = { "\xc2\xa0", "\xe2\x80\x8b", "\xef\xbb\xbf" };
    for (bool cut = true; cut;) {
        text = text_trim(text);
        cut = false;
        for (size_t i = 0; i < COUNT_OF(blanks); i++) {
            size_t size = strlen(blanks[i]), length = strlen(text);
            for (; length >= size && memcmp(text + length - size, blanks[i], size) == 0; cut = true)
                text[length -= size] = '\0';
            for (; text_starts_with(text, blanks[i]); cut = true)
                text += size;
        }
    }
    return text;
}

struct keep_list keep_list_parse(struct arena *arena, const char *name, char *text)
{
    struct keep_list list = { .name = name };
    for (size_t number = 1; text; number++) {
        const char *line = trim(strsep(&text, "\n"));
        if (!*line || *line == '#')
            continue;
        const char *quoted = *line == '"' ? unquote(arena, line) : NULL;
        LIST_PUSH(arena, &list.entries,
                  (struct keep_entry){ quoted ? quoted : line,
                                       quoted ? NULL : without_comment(arena, line), number });
    }
    return list;
}

bool keep_list_read(struct arena *arena, const char *path, struct keep_list *list,
                    struct error *err)
{
    struct stat status;
    char *text;
    if (stat(path, &status) == 0 && status.st_size > KEEP_LIST_LIMIT_BYTES) {
        error_set(err, ERROR_INPUT, "'%s' is larger than the limit of %d MiB for a list of tests",
                  path, KEEP_LIST_LIMIT_BYTES >> 20);
        return FAIL_HINT(err, "give a text file with one test id a line");
    }
    if (!file_read_text(arena, path, &text, err))
        return false;
    *list = keep_list_parse(arena, path, text);
    return true;
}

uint32_t keep_entry_find(const struct keep_entry *entry, const struct map *tests)
{
    uint32_t place = map_get(tests, entry->id);
    return place == NOT_FOUND && entry->uncommented ? map_get(tests, entry->uncommented) : place;
}

static void describe_unknown(struct arena *arena, const struct keep_list *list,
                             const struct keep_entry *entry, const struct matrix *matrix,
                             struct buffer *text)
{
    const char *id = entry->uncommented ? entry->uncommented : entry->id;
    struct strings near = text_closest(arena, id, matrix_test_ids(arena, matrix), SUGGESTED);
    buffer_printf(text, "%s%s:%zu: no test is called '%.200s'", text->size ? "\n" : "", list->name,
                  entry->line, id);
    if (near.count)
        buffer_printf(text, "; the closest: '%s'", strings_join(arena, near, "', '"));
}

bool keep_list_check_filled(const struct keep_list *list, struct error *err)
{
    if (list->entries.count)
        return true;
    error_set(err, ERROR_INPUT, "the keep list '%s' is empty", list->name);
    return FAIL_HINT(err, "write one test id a line; 'killrate rank' lists the ids");
}

bool keep_list_resolve(struct arena *arena, const struct keep_list *list,
                       const struct matrix *matrix, struct ids *tests, struct error *err)
{
    *tests = (struct ids){ 0 };
    if (!keep_list_check_filled(list, err))
        return false;
    struct buffer text = { 0 };
    size_t unknown = 0;
    for (size_t i = 0; i < list->entries.count; i++) {
        uint32_t place = keep_entry_find(&list->entries.items[i], &matrix->test_ids);
        if (place != NOT_FOUND)
            LIST_PUSH(arena, tests, place);
        else if (++unknown <= LISTED_UNKNOWN)
            describe_unknown(arena, list, &list->entries.items[i], matrix, &text);
    }
    ids_sort(tests);
    if (!unknown)
        return true;
    if (unknown > LISTED_UNKNOWN)
        buffer_printf(&text, "\nand %zu more", unknown - LISTED_UNKNOWN);
    error_set(err, ERROR_INPUT, "%s", buffer_finish(&text, arena));
    return FAIL_HINT(err, "correct the list, or measure again if the tests are new; "
                          "'killrate rank' lists the ids");
}

/* The length of the character at `text` if it can stand in the file as it is; else 0. */
static size_t plain_length(const char *text)
{
    return iscntrl((unsigned char)*text) ? 0 : text_utf8_length(text, strnlen(text, 4));
}

static bool needs_quotes(const char *id)
{
    struct arena *arena = arena_new();
    bool needs = !*id || *id == '#' || *id == '"' || !text_equal(trim(arena_strdup(arena, id)), id);
    arena_free(arena);
    for (size_t length; *id && !needs; id += length)
        needs = !(length = plain_length(id));
    return needs;
}

void keep_list_add(struct buffer *text, const char *id)
{
    if (!needs_quotes(id)) {
        buffer_printf(text, "%s\n", id);
        return;
    }
    buffer_add_char(text, '"');
    for (size_t length; *id; id += length ? length : 1) {
        const char *meaning = *id == '/' ? NULL : strchr(escape_meanings, *id);
        length = plain_length(id);
        if (meaning)
            buffer_printf(text, "\\%c", escape_letters[meaning - escape_meanings]);
        else if (length)
            buffer_add(text, id, length);
        else
            buffer_printf(text, "\\u%04x", (unsigned char)*id);
    }
    buffer_add_text(text, "\"\n");
}
