#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/buffer.h"

void strings_add(struct arena *arena, struct strings *list, ...)
{
    va_list args;
    va_start(args, list);
    for (const char *text; (text = va_arg(args, const char *));)
        LIST_PUSH(arena, list, text);
    va_end(args);
}

void strings_extend(struct arena *arena, struct strings *list, struct strings more)
{
    for (size_t i = 0; i < more.count; i++)
        LIST_PUSH(arena, list, more.items[i]);
}

bool strings_contain(struct strings list, const char *text)
{
    for (size_t i = 0; i < list.count; i++)
        if (text_equal(list.items[i], text))
            return true;
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings *list)
{
    sort_items(list->items, list->count, sizeof *list->items, compare_texts);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!kept || !text_equal(list->items[kept - 1], list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

char *strings_join(struct arena *arena, struct strings list, const char *separator)
{
    struct buffer out = { 0 };
    for (size_t i = 0; i < list.count; i++)
        buffer_printf(&out, "%s%s", i ? separator : "", list.items[i]);
    return buffer_finish(&out, arena);
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && memcmp(text + size - suffix_size, suffix, suffix_size) == 0;
}

bool text_in_list(const char *list, char separator, const char *word)
{
    size_t size = strlen(word);
    while (list) {
        const char *end = strchrnul(list, separator);
        if ((size_t)(end - list) == size && memcmp(list, word, size) == 0)
            return true;
        list = *end ? end + 1 : NULL;
    }
    return false;
}

bool text_fits_any(const char *patterns, const char *text)
{
    char pattern[128];
    for (size_t size; *patterns; patterns += size + (patterns[size] == '|')) {
        size = strcspn(patterns, "|");
        snprintf(pattern, sizeof pattern, "%.*s", (int)size, patterns);
        if (fnmatch(pattern, text, 0) == 0)
            return true;
    }
    return false;
}

bool text_matches(const char *text, const char *expression)
{
    regex_t regex;
    if (regcomp(&regex, expression, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size && isspace((unsigned char)text[size - 1]))
        text[--size] = '\0';
    return text;
}

struct strings text_split(struct arena *arena, const char *text, char separator)
{
    struct strings parts = { 0 };
    for (char *at = arena_strdup(arena, text); at;) {
        LIST_PUSH(arena, &parts, at);
        at = strchr(at, separator);
        if (at)
            *at++ = '\0';
    }
    return parts;
}

char *text_last_lines(struct arena *arena, const char *text, size_t count)
{
    struct strings all = text_split(arena, text, '\n'), lines = { 0 };
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i][strspn(all.items[i], " \t\r")])
            LIST_PUSH(arena, &lines, all.items[i]);
    struct buffer out = { 0 };
    for (size_t i = lines.count > count ? lines.count - count : 0; i < lines.count; i++)
        buffer_printf(&out, "\n    %.200s", lines.items[i]);
    return buffer_finish(&out, arena);
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

char *text_duration(struct arena *arena, double ms)
{
    long seconds = (long)(ms / 1000 + 0.5);
    if (ms < 999.5)
        return arena_printf(arena, ms < 9.95 ? "%.1f ms" : "%.0f ms", ms);
    if (seconds < 60)
        return arena_printf(arena, "%.1f s", ms / 1000);
    if (seconds < 3600)
        return arena_printf(arena, "%ld min %ld s", seconds / 60, seconds % 60);
    return arena_printf(arena, "%ld h %ld min", seconds / 3600, seconds % 3600 / 60);
}

/* Edits that turn one text into the other. Only the first 256 bytes of each count. */
static size_t text_distance(const char *a, const char *b)
{
    enum { LONGEST = 256 };
    size_t a_size = strnlen(a, LONGEST), b_size = strnlen(b, LONGEST), row[LONGEST + 1];
    for (size_t j = 0; j <= b_size; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            size_t changed = diagonal + (a[i - 1] != b[j - 1]);
            size_t shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < shifted ? changed : shifted;
        }
    }
    return row[b_size];
}

struct neighbour {
    const char *text;
    size_t distance;
};

static int compare_neighbours(const void *left, const void *right)
{
    const struct neighbour *a = left, *b = right;
    return a->distance != b->distance ? COMPARE(a->distance, b->distance)
                                      : strcmp(a->text, b->text);
}

struct strings text_closest(struct arena *arena, const char *text, struct strings candidates,
                            size_t limit)
{
    LIST_OF(struct neighbour) near = { 0 };
    size_t size = strlen(text);
    for (size_t i = 0; i < candidates.count; i++) {
        const char *candidate = candidates.items[i];
        size_t distance = text_distance(text, candidate), whole = strlen(candidate);
        /* People leave off a long id's file and class, so compare with its end too. */
        if (whole > size && text_distance(text, candidate + whole - size) + 1 < distance)
            distance = text_distance(text, candidate + whole - size) + 1;
        if (size > 2 && distance > 2 && strstr(candidate, text))
            distance = 2;
        if (distance <= size / 2 + 1)
            LIST_PUSH(arena, &near, (struct neighbour){ candidate, distance });
    }
    sort_items(near.items, near.count, sizeof *near.items, compare_neighbours);
    struct strings closest = { 0 };
    for (size_t i = 0; i < near.count && i < limit; i++)
        LIST_PUSH(arena, &closest, near.items[i].text);
    return closest;
}

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

uint64_t hash_text(const char *text, uint64_t seed)
{
    return text ? hash_bytes(text, strlen(text) + 1, seed) : hash_bytes("", 0, seed);
}
