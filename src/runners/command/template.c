#include "runners/command/template.h"

#include <string.h>

#include "base/buffer.h"
#include "base/shell.h"

#define TEST_MARK "{test}"
#define DIVIDERS " \t\n;&|()<>"

static const char *const marks[] = { TEST_MARK, "{group}" };

bool template_selects(const char *command)
{
    return strstr(command, TEST_MARK);
}

const char *template_lone(struct arena *arena, const char *command)
{
    struct buffer script = { 0 };
    char quote = '\0';
    for (const char *at = command, *next; *at; at = next) {
        size_t mark = 0;
        while (mark < COUNT_OF(marks) && !text_starts_with(at, marks[mark]))
            mark++;
        if (mark == COUNT_OF(marks)) {
            next = shell_step(at, &quote);
            buffer_add(&script, at, (size_t)(next - at));
            continue;
        }
        const char *before = !quote ? "\"" : quote == '\'' ? "'\"" : "";
        const char *after = !quote ? "\"" : quote == '\'' ? "\"'" : "";
        buffer_printf(&script, "%s${%zu}%s", before, mark + 1, after);
        next = at + strlen(marks[mark]);
    }
    return buffer_finish(&script, arena);
}

/* Words and the dividers between them, in turn. The last is a divider, perhaps empty. */
static struct strings split_words(struct arena *arena, const char *at)
{
    struct strings parts = { 0 };
    do {
        const char *start = at;
        for (char quote = '\0'; *at && (quote || !strchr(DIVIDERS, *at));)
            at = shell_step(at, &quote);
        size_t gap = strspn(at, DIVIDERS);
        strings_add(arena, &parts, arena_copy(arena, start, (size_t)(at - start)),
                    arena_copy(arena, at, gap), NULL);
        at += gap;
    } while (*at);
    return parts;
}

/* Whether the word may be the value of an option that is a word of its own. */
static bool follows_option(struct strings parts, size_t word)
{
    return word && *parts.items[word - 2] == '-' && *parts.items[word] != '-' &&
           !strchr(parts.items[word - 2], '=') && !text_equal(parts.items[word - 2], "--");
}

static const char *without_words(struct arena *arena, const char *command, bool with_option)
{
    struct strings parts = split_words(arena, command);
    for (size_t i = 0; i < parts.count; i += 2) {
        if (!template_selects(parts.items[i]) && !strstr(parts.items[i], marks[1]))
            continue;
        if (with_option && follows_option(parts, i))
            parts.items[i - 2] = "";
        parts.items[i] = "";
    }
    return text_trim(strings_join(arena, parts, ""));
}

struct strings template_whole(struct arena *arena, const char *command)
{
    struct strings parts = split_words(arena, command), scripts = { 0 };
    size_t word = 0;
    while (word < parts.count && !template_selects(parts.items[word]))
        word += 2;
    const char *empty = template_lone(arena, command);
    const char *dropped = without_words(arena, command, false);
    const char *both = without_words(arena, command, true);
    if (word == parts.count)
        strings_add(arena, &scripts, command, NULL);
    else if (!follows_option(parts, word))
        strings_add(arena, &scripts, dropped, empty, NULL);
    else if (text_in_list(TEST_MARK "|'" TEST_MARK "'|\"" TEST_MARK "\"", '|', parts.items[word]))
        strings_add(arena, &scripts, empty, dropped, both, NULL);
    else
        strings_add(arena, &scripts, both, dropped, NULL);
    return scripts;
}
