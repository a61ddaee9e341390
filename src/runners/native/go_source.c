#include "runners/native/go_source.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static size_t word_size(const char *at)
{
    size_t size = 0;
    while (isalnum((unsigned char)at[size]) || at[size] == '_' || at[size] & 0x80)
        size++;
    return size;
}

/* Of the comment, literal, word or other character at `at`. */
static size_t token_size(const char *at)
{
    if (text_starts_with(at, "//"))
        return strcspn(at, "\n");
    if (text_starts_with(at, "/*"))
        return strstr(at + 2, "*/") ? (size_t)(strstr(at + 2, "*/") + 2 - at) : strlen(at);
    if (!strchr("\"'`", *at))
        return word_size(at) ? word_size(at) : 1;
    size_t size = 1;
    while (at[size] && at[size] != *at)
        size += at[size] == '\\' && *at != '`' && at[size + 1] ? 2 : 1;
    return size + (at[size] != '\0');
}

static bool has_prefix(const char *name, const char *prefix)
{
    return text_starts_with(name, prefix) && !islower((unsigned char)name[strlen(prefix)]);
}

static bool is_output_comment(const char *at)
{
    if (*at != '/' || (at[1] != '/' && at[1] != '*'))
        return false;
    at += 2 + strspn(at + 2, " \t\r\n");
    return !strncasecmp(at, "output:", strlen("output:")) ||
           !strncasecmp(at, "unordered output:", strlen("unordered output:"));
}

struct go_tests go_source_tests(struct arena *arena, const char *source)
{
    struct go_tests tests = { 0 };
    struct go_test example = { 0 }; /* the one whose body this is, until it shows an output */
    uint32_t line = 1;
    int depth = 0;
    for (const char *at = source; *at;) {
        const char *end = at + token_size(at);
        depth += (*at == '{') - (*at == '}');
        if (!depth && end == at + strlen("func") && text_starts_with(at, "func")) {
            const char *start = end + strspn(end, " \t");
            const char *name = arena_copy(arena, start, word_size(start));
            const char *parameters = arena_copy(arena, start, strcspn(start, ")"));
            example = (struct go_test){ has_prefix(name, "Example") ? name : NULL, line };
            if ((has_prefix(name, "Test") || has_prefix(name, "Fuzz")) &&
                !(text_equal(name, "TestMain") && text_ends_with(parameters, "M")))
                LIST_PUSH(arena, &tests, (struct go_test){ name, line });
        } else if (depth && example.name && is_output_comment(at)) {
            LIST_PUSH(arena, &tests, example);
            example.name = NULL;
        }
        for (; at < end; at++)
            line += *at == '\n';
    }
    return tests;
}
