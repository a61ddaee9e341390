#include "policy/reach_file.h"

#include <string.h>

#include "base/file.h"
#include "formats/keep_list.h"
#include "policy/reach_format_1.h"

enum { HASH_DIGITS = 6, TEST_KEY_DIGITS = 8, LEAST_KEY_DIGITS = 3, MOST_DIGITS = 11 };

static const char apart_letters[] = "wans";
static const struct {
    char letter;
    size_t offset;
} flags[] = { { 't', offsetof(struct traced_file, holds_tests) },
              { 'e', offsetof(struct traced_file, has_effects) },
              { 'g', offsetof(struct traced_file, gate_runs) },
              { 'i', offsetof(struct traced_file, idle) },
              { 'u', offsetof(struct traced_file, untracked) } };

static char *digits_of(struct arena *arena, uint64_t hash, size_t count)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    char *text = ARENA_ARRAY(arena, char, count + 1);
    for (size_t i = 0; i < count; i++, hash /= sizeof digits - 1)
        text[i] = digits[hash % (sizeof digits - 1)];
    return text;
}

const char *reach_hash(struct arena *arena, uint64_t hash)
{
    return digits_of(arena, hash, HASH_DIGITS);
}

const char *reach_test_key(struct arena *arena, const char *id)
{
    return digits_of(arena, hash_text(id, 0), TEST_KEY_DIGITS);
}

uint32_t reach_add_file(struct arena *arena, struct reach_file *reach, struct traced_file file)
{
    uint32_t place = (uint32_t)reach->files.count;
    file.whole_part = (uint32_t)reach->parts.count;
    file.rest_part = file.whole_part + 1;
    LIST_PUSH(arena, &reach->parts, (struct part){ .file = place });
    LIST_PUSH(arena, &reach->parts, (struct part){ .file = place });
    LIST_PUSH(arena, &reach->files, file);
    map_put(arena, &reach->paths, file.path, place);
    return place;
}

uint32_t reach_add_function(struct arena *arena, struct reach_file *reach, struct part part)
{
    LIST_PUSH(arena, &reach->files.items[part.file].function_parts, (uint32_t)reach->parts.count);
    LIST_PUSH(arena, &reach->parts, part);
    return (uint32_t)reach->parts.count - 1;
}

uint32_t reach_add_test(struct arena *arena, struct reach_file *reach, struct traced_test test)
{
    map_put(arena, &reach->keys, test.key, (uint32_t)reach->tests.count);
    LIST_PUSH(arena, &reach->tests, test);
    return (uint32_t)reach->tests.count - 1;
}

/* Of the lines that say something, however an editor or git ends them. */
static const char *checksum_of(struct arena *arena, const char *text)
{
    struct strings lines = text_split(arena, text, '\n');
    uint64_t hash = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = text_trim(arena_strdup(arena, lines.items[i]));
        if (*line && *line != '#' && !text_starts_with(line, "format "))
            hash = hash_text(line, hash);
    }
    return reach_hash(arena, hash);
}

/* A key comes from the part's name, so that it stays while other parts come and go. */
static const char **choose_keys(struct arena *arena, const struct reach_file *reach)
{
    const char **keys = ARENA_ARRAY(arena, const char *, reach->parts.count);
    struct map taken = { 0 };
    for (uint32_t p = 0; p < reach->parts.count; p++) {
        const struct part *part = &reach->parts.items[p];
        const struct traced_file *file = &reach->files.items[part->file];
        if (p == file->whole_part)
            continue;
        uint64_t hash = hash_text(part->function ? part->function : "", hash_text(file->path, 0));
        size_t count = LEAST_KEY_DIGITS;
        do
            keys[p] = digits_of(arena, hash, count++);
        while (count <= MOST_DIGITS && map_get(&taken, keys[p]) != NOT_FOUND);
        map_put(arena, &taken, keys[p], p);
        if (p == file->rest_part)
            keys[file->whole_part] = arena_printf(arena, "%s*", keys[p]);
    }
    return keys;
}

static void put_file(struct buffer *text, const struct reach_file *reach,
                     const struct traced_file *file, const char **keys)
{
    buffer_printf(text, "file %s %s %s %c", keys[file->rest_part], file->content,
                  file->rest ? file->rest : "-", apart_letters[file->apart]);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (*(const bool *)((const char *)file + flags[i].offset))
            buffer_add_char(text, flags[i].letter);
    buffer_add_char(text, ' ');
    keep_list_add(text, file->path);
    for (size_t i = 0; i < file->exceptions.count; i++) {
        buffer_add_text(text, " ! ");
        keep_list_add(text, file->exceptions.items[i]);
    }
    for (size_t i = 0; i < file->function_parts.count; i++) {
        const struct part *part = &reach->parts.items[file->function_parts.items[i]];
        buffer_printf(text, " %s %s ", keys[file->function_parts.items[i]], part->hash);
        keep_list_add(text, part->function);
    }
}

/* Tests that stand side by side reach much the same, so each gives only how it differs. */
static void put_test(struct buffer *text, const struct traced_test *test, struct ids before,
                     const char **keys)
{
    buffer_printf(text, " @%s %s =", test->key, test->own ? test->own : "-");
    for (size_t i = 0; i < test->parts.count; i++)
        if (!ids_contain(before, test->parts.items[i]))
            buffer_printf(text, "+%s", keys[test->parts.items[i]]);
    for (size_t i = 0; i < before.count; i++)
        if (!ids_contain(test->parts, before.items[i]))
            buffer_printf(text, "-%s", keys[before.items[i]]);
    buffer_add_char(text, '\n');
}

const char *reach_file_text(struct arena *arena, const struct reach_file *reach)
{
    const char **keys = choose_keys(arena, reach);
    struct buffer text = { 0 };
    if (reach->tests.count)
        buffer_printf(&text, "runner %s %s\nothers %s\n", reach->runner,
                      reach->lines_only ? "lines" : "files", reach->others);
    size_t t = 0;
    for (size_t f = 0; reach->tests.count && f <= reach->files.count; f++) {
        uint32_t file = f ? (uint32_t)f - 1 : NOT_FOUND;
        if (f)
            put_file(&text, reach, &reach->files.items[file], keys);
        for (; t < reach->tests.count && reach->tests.items[t].file == file; t++)
            put_test(&text, &reach->tests.items[t],
                     t ? reach->tests.items[t - 1].parts : (struct ids){ 0 }, keys);
    }
    const char *body = buffer_finish(&text, arena);
    return arena_printf(arena,
                        "# What each demoted test depends on. Do not edit or merge this file: "
                        "'killrate reach' writes it anew.\nformat " REACH_FORMAT " %s\n%s",
                        checksum_of(arena, body), body);
}

struct parser {
    struct arena *arena;
    struct reach_file reach;
    struct map keys;
    struct strings differences; /* of each test */
};

/* "" if the line has no more. */
static char *next_word(char **rest)
{
    return *rest ? strsep(rest, " ") : "";
}

static const char *name_in(struct arena *arena, char *rest)
{
    struct keep_list list = keep_list_parse(arena, REACH_FILE, rest);
    return list.entries.count ? list.entries.items->id : "";
}

static void read_file_line(struct parser *parser, char *rest)
{
    const char *key = next_word(&rest);
    struct traced_file file = { .content = next_word(&rest) };
    file.rest = next_word(&rest);
    const char *letters = next_word(&rest),
               *apart = *letters ? strchr(apart_letters, *letters) : NULL;
    file.apart = apart ? (enum apart)(apart - apart_letters) : APART_NONE;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *(bool *)((char *)&file + flags[i].offset) = strchr(letters, flags[i].letter) != NULL;
    file.path = name_in(parser->arena, rest);
    uint32_t place = reach_add_file(parser->arena, &parser->reach, file);
    file = parser->reach.files.items[place];
    map_put(parser->arena, &parser->keys, key, file.rest_part);
    map_put(parser->arena, &parser->keys, arena_printf(parser->arena, "%s*", key), file.whole_part);
}

static void read_line(struct parser *parser, char *rest)
{
    struct arena *arena = parser->arena;
    struct reach_file *reach = &parser->reach;
    bool indented = *rest == ' ';
    rest = text_trim(rest);
    const char *first = next_word(&rest);
    uint32_t file = (uint32_t)reach->files.count - 1;
    if (*first == '@') {
        const char *own = next_word(&rest);
        reach_add_test(arena, reach,
                       (struct traced_test){ first + 1, file, *own == '-' ? NULL : own, { 0 } });
        LIST_PUSH(arena, &parser->differences, next_word(&rest));
    } else if (indented && file != NOT_FOUND && *first == '!') {
        LIST_PUSH(arena, &reach->files.items[file].exceptions, name_in(arena, rest));
    } else if (indented && file != NOT_FOUND && *first) {
        struct part part = { .file = file, .hash = next_word(&rest) };
        part.function = name_in(arena, rest);
        map_put(arena, &parser->keys, first, reach_add_function(arena, reach, part));
    } else if (text_equal(first, "file")) {
        read_file_line(parser, rest);
    } else if (text_equal(first, "runner")) {
        reach->runner = next_word(&rest);
        reach->lines_only = text_equal(next_word(&rest), "lines");
    } else if (text_equal(first, "others")) {
        reach->others = next_word(&rest);
    }
}

/* False if a key names no part. */
static bool resolve_tests(struct parser *parser)
{
    struct bitset parts = bitset_new(parser->arena, parser->reach.parts.count);
    for (size_t t = 0; t < parser->reach.tests.count; t++) {
        const char *at = parser->differences.items[t];
        for (at += strcspn(at, "+-"); *at; at += 1 + strcspn(at + 1, "+-")) {
            uint32_t part =
                map_get(&parser->keys, arena_copy(parser->arena, at + 1, strcspn(at + 1, "+-")));
            if (part == NOT_FOUND)
                return false;
            (*at == '+' ? bitset_add : bitset_remove)(parts, part);
        }
        parser->reach.tests.items[t].parts = bitset_ids(parser->arena, parts);
    }
    return !parser->reach.tests.count || (parser->reach.runner && parser->reach.others);
}

struct reach_file reach_file_parse(struct arena *arena, char *text)
{
    static const char header[] = "\nformat " REACH_FORMAT " ";
    const struct reach_file damaged = { .flaw = "reach.txt was edited or merged" };
    const char *lines = arena_printf(arena, "\n%s", text), *format = strstr(lines, header);
    if (strstr(lines, "\n<<<<<<< "))
        return damaged;
    if (!strstr(lines, "\nformat "))
        return reach_format_1_parse(arena, text);
    if (!format)
        return (struct reach_file){ .flaw = "reach.txt is from a newer killrate" };
    if (!text_starts_with(format + strlen(header), checksum_of(arena, text)))
        return damaged;
    struct parser parser = { .arena = arena };
    while (text)
        read_line(&parser, strsep(&text, "\n"));
    return resolve_tests(&parser) ? parser.reach : damaged;
}

bool reach_file_read(struct arena *arena, const struct project *project, struct reach_file *reach,
                     struct error *err)
{
    char *text;
    *reach = (struct reach_file){ .flaw = "there is no reach.txt" };
    if (!project_has(project, REACH_FILE))
        return true;
    if (!file_read_text(arena, project_path(arena, project, REACH_FILE), &text, err))
        return false;
    *reach = reach_file_parse(arena, text);
    return true;
}
