#include "syntax/c_conditionals.h"

#include <ctype.h>
#include <string.h>

#include "base/arena.h"

/* A later branch stays if it is longer, or ends a function. That function would be lost instead. */
enum { MOST_HIDDEN_BYTES = 1500 };

enum directive { NO_DIRECTIVE, OPENS, DIVIDES, CLOSES, OTHER };

struct conditional {
    size_t start, first_branch; /* where its #if starts, and ends */
    size_t hidden;              /* where its first branch ends; 0 until then */
    int depth;                  /* of brackets, at its start */
    int depth_of_first;         /* at the end of its first branch */
    bool cuts;                  /* a statement */
};

struct scan {
    struct arena *arena;
    struct bytes source;
    char *text;
    LIST_OF(struct conditional) open;
    int depth;
    char last; /* of the code so far */
};

/* `line` starts a line, and `size` bytes follow. */
static enum directive directive_at(const char *line, size_t size)
{
    size_t at = strspn(line, " \t");
    if (at >= size || line[at] != '#')
        return NO_DIRECTIVE;
    const char *word = line + at + 1 + strspn(line + at + 1, " \t");
    return text_starts_with(word, "if")      ? OPENS
           : text_starts_with(word, "el")    ? DIVIDES
           : text_starts_with(word, "endif") ? CLOSES
                                             : OTHER;
}

/* After the comment or the literal that starts there; else after that byte. */
static size_t after_token(const char *text, size_t at)
{
    if (text_starts_with(text + at, "//"))
        return at + strcspn(text + at, "\n");
    if (text_starts_with(text + at, "/*")) {
        const char *end = strstr(text + at + 2, "*/");
        return end ? (size_t)(end + 2 - text) : at + strlen(text + at);
    }
    size_t end = at + 1;
    while (strchr("\"'", text[at]) && text[end] && text[end] != '\n' && text[end] != text[at])
        end += text[end] == '\\' && text[end + 1] ? 2 : 1;
    return strchr("\"'", text[at]) && text[end] == text[at] ? end + 1 : at + 1;
}

static size_t after_directive(const char *text, size_t at)
{
    while (text[at] && text[at] != '\n')
        at = text_starts_with(text + at, "\\\r\n") ? at + 3
             : text_starts_with(text + at, "\\\n") ? at + 2
                                                   : after_token(text, at);
    return at;
}

static void blank(char *text, size_t start, size_t end)
{
    for (size_t at = start; at < end; at++)
        text[at] = text[at] == '\n' ? '\n' : ' ';
}

static void take_directive(struct scan *scan, enum directive directive, size_t start, size_t end)
{
    bool in_statement = !strchr(";{}:", scan->last);
    if (directive == OPENS)
        LIST_PUSH(scan->arena, &scan->open,
                  (struct conditional){ start, end, .depth = scan->depth, .cuts = in_statement });
    if ((directive != DIVIDES && directive != CLOSES) || !scan->open.count)
        return;
    struct conditional *inner = &scan->open.items[scan->open.count - 1];
    inner->cuts |= in_statement || scan->depth != inner->depth;
    if (!inner->hidden) {
        inner->hidden = start;
        inner->depth_of_first = scan->depth;
    }
    scan->depth = directive == DIVIDES ? inner->depth : inner->depth_of_first;
    if (directive == DIVIDES)
        return;
    scan->open.count--;
    const char *next = scan->source.data + end + strspn(scan->source.data + end, " \t\r\n");
    const char *first = scan->source.data + inner->first_branch;
    first += strspn(first, " \t\r\n");
    size_t hidden = start - inner->hidden;
    if ((inner->cuts || text_starts_with(next, "else") || text_starts_with(first, "else")) &&
        hidden <= MOST_HIDDEN_BYTES &&
        !memmem(scan->source.data + inner->hidden, hidden, "\n}", 2)) {
        blank(scan->text, inner->start, inner->first_branch);
        blank(scan->text, inner->hidden, end);
    }
}

struct bytes c_conditionals_unwrap(struct arena *arena, struct bytes source)
{
    const char *text = source.data;
    struct scan scan = {
        .arena = arena, .source = source, .text = arena_copy(arena, text, source.size), .last = ';'
    };
    for (size_t at = 0, end; text[at]; at = end) {
        enum directive directive =
            at && text[at - 1] != '\n' ? NO_DIRECTIVE : directive_at(text + at, source.size - at);
        end = directive ? after_directive(text, at) : after_token(text, at);
        if (directive)
            take_directive(&scan, directive, at, end);
        if (directive || isspace((unsigned char)text[at]) || (text[at] == '/' && end > at + 1))
            continue;
        scan.last = text[at];
        scan.depth += (strchr("({[", text[at]) != NULL) - (strchr(")}]", text[at]) != NULL);
    }
    return memcmp(scan.text, text, source.size) ? (struct bytes){ scan.text, source.size } : source;
}

bool c_conditionals_are_cut(struct bytes text)
{
    size_t open = 0;
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memchr(at, '\n', (size_t)(end - at)));) {
        at++;
        enum directive directive = directive_at(at, (size_t)(end - at));
        if ((directive == DIVIDES || directive == CLOSES) && !open)
            return true;
        open += (size_t)(directive == OPENS) - (directive == CLOSES);
    }
    return open > 0;
}
