/* text.h: strings, lists of strings, and text as people save it. */
#ifndef KILLRATE_BASE_TEXT_H
#define KILLRATE_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

struct strings {
    const char **items;
    size_t count, capacity;
};

/* Bytes that may hold NULs. A NUL always follows them. */
struct bytes {
    const char *data;
    size_t size;
};

/* Adds the arguments up to a NULL. */
void strings_add(struct arena *arena, struct strings *list, ...) __attribute__((sentinel));
void strings_extend(struct arena *arena, struct strings *list, struct strings more);
bool strings_contain(struct strings list, const char *text);
/* Sorts by bytes and drops repeats. */
void strings_sort(struct strings *list);
char *strings_join(struct arena *arena, struct strings list, const char *separator);

/* Two NULLs are equal. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Whether `word` is one of the `separator`-divided words of `list`. */
bool text_in_list(const char *list, char separator, const char *word);
/* Whether the text fits one of the '|'-divided patterns, as for fnmatch. */
bool text_fits_any(const char *patterns, const char *text);
/* Whether the POSIX extended regular expression is found. `^` is the start of any line. */
bool text_matches(const char *text, const char *expression);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* Empty parts are kept. */
struct strings text_split(struct arena *arena, const char *text, char separator);
/* The last `count` lines that are not blank, each indented, to end an error message with. */
char *text_last_lines(struct arena *arena, const char *text, size_t count);
/* "s" unless `count` is 1. */
const char *text_plural(size_t count);
/* "850 ms", "12.4 s", "3 min 20 s". */
char *text_duration(struct arena *arena, double ms);

/* Up to `limit` of `candidates` that resemble `text`, nearest first. */
struct strings text_closest(struct arena *arena, const char *text, struct strings candidates,
                            size_t limit);

/* The length of the valid UTF-8 character at `text`, or 0 if there is none. */
size_t text_utf8_length(const char *text, size_t size);
enum encoding { ENCODING_UNSEEN, ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE };
/* By the first two bytes: a BOM, or the NUL of a Latin letter. Anything else counts as UTF-8. */
enum encoding text_encoding(const char *text, size_t size);
/* UTF-8 with LF line ends and no BOM, from what decoder.h takes, with any line ends. */
char *text_decode(struct arena *arena, struct bytes raw);
/* One line that is safe on a terminal: control characters and stray bytes are written out. */
char *text_printable(struct arena *arena, const char *text);

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);
uint64_t hash_text(const char *text, uint64_t seed);

#endif
