#include "formats/diff.h"

#include <string.h>

#include "base/buffer.h"
#include "base/git.h"
#include "formats/number.h"

struct parser {
    struct arena *arena;
    const char *name;
    const char *at, *end;
    size_t line_number;
    struct diff *diff;
    bool in_git_header; /* the newest file came from "diff --git", and its "---" may follow */
};

static bool next_is(const struct parser *parser, const char *prefix)
{
    size_t size = strlen(prefix);
    return (size_t)(parser->end - parser->at) >= size && memcmp(parser->at, prefix, size) == 0;
}

static struct bytes take_line(struct parser *parser)
{
    const char *start = parser->at, *newline = memchr(start, '\n', (size_t)(parser->end - start));
    size_t size = (size_t)((newline ? newline : parser->end) - start);
    parser->at = newline ? newline + 1 : parser->end;
    parser->line_number++;
    return (struct bytes){ arena_copy(parser->arena, start, size), size };
}

static bool refuse(const struct parser *parser, const char *cause, struct error *err)
{
    error_set(err, ERROR_INPUT, "%s:%zu: %s", parser->name, parser->line_number, cause);
    return FAIL_HINT(err, "make the patch again with 'git diff' or 'diff -u'");
}

static const char *read_path(struct arena *arena, const char *text)
{
    /* diff -N marks a missing file by the date that follows the tab. */
    bool epoch = strstr(text, "\t1970-01-01 00:00:00.000000000 +0000");
    const char *path = *text == '"' ? git_unquote(arena, text, strcspn(text, "\n"))
                                    : text_trim(arena_copy(arena, text, strcspn(text, "\t")));
    return epoch || text_equal(path, "/dev/null") ? NULL : path;
}

static void set_paths(struct diff_file *file, const char *old_path, const char *new_path)
{
    bool prefixed = (!old_path || text_starts_with(old_path, "a/")) &&
                    (!new_path || text_starts_with(new_path, "b/"));
    file->old_path = old_path && prefixed ? old_path + 2 : old_path;
    file->new_path = new_path && prefixed ? new_path + 2 : new_path;
}

static struct diff_file *newest_file(const struct parser *parser)
{
    return &parser->diff->files.items[parser->diff->files.count - 1];
}

static void take_git_line(struct parser *parser, const char *names)
{
    const char *second = strstr(names, " \"b/");
    if (!second)
        second = strstr(names, " b/");
    if (!second)
        second = strchrnul(names, ' ');
    LIST_PUSH(parser->arena, &parser->diff->files, (struct diff_file){ 0 });
    set_paths(newest_file(parser),
              read_path(parser->arena, arena_copy(parser->arena, names, (size_t)(second - names))),
              read_path(parser->arena, second + (*second == ' ')));
    parser->in_git_header = true;
}

static void take_git_header(struct diff_file *file, const char *line)
{
    if (text_starts_with(line, "new file mode"))
        file->old_path = NULL;
    if (text_starts_with(line, "deleted file mode"))
        file->new_path = NULL;
    file->binary |=
        text_starts_with(line, "Binary files ") || text_starts_with(line, "GIT binary patch");
}

static bool read_range(const char **at, const char *lead, uint32_t *start, uint32_t *count)
{
    if (!text_starts_with(*at, lead))
        return false;
    *at += strlen(lead);
    *count = 1;
    if (!number_take(at, start))
        return false;
    if (**at != ',')
        return true;
    ++*at;
    return number_take(at, count);
}

static void take_end_mark(struct parser *parser, struct diff_hunk *hunk)
{
    if (next_is(parser, "\\") && hunk->lines.count) {
        take_line(parser);
        hunk->lines.items[hunk->lines.count - 1].unended = true;
    }
}

static bool take_hunk(struct parser *parser, struct error *err)
{
    struct diff_hunk hunk = { 0 };
    const char *header = take_line(parser).data;
    if (!read_range(&header, "@@ -", &hunk.old_start, &hunk.old_count) ||
        !read_range(&header, " +", &hunk.new_start, &hunk.new_count))
        return refuse(parser, "the hunk's header is not '@@ -LINE,COUNT +LINE,COUNT @@'", err);
    for (uint32_t old_left = hunk.old_count, new_left = hunk.new_count; old_left || new_left;) {
        if (parser->at == parser->end)
            return refuse(parser, "the patch ends inside a hunk", err);
        struct bytes text = take_line(parser);
        /* Editors strip the space from a context line that is blank. */
        bool blank = !text.size || (text.size == 1 && *text.data == '\r');
        struct diff_line line = { ' ', text, false };
        if (!blank)
            line = (struct diff_line){ *text.data, { text.data + 1, text.size - 1 }, false };
        bool in_old = line.sign == ' ' || line.sign == '-';
        bool in_new = line.sign == ' ' || line.sign == '+';
        if ((!in_old && !in_new) || (in_old && !old_left--) || (in_new && !new_left--))
            return refuse(parser, "the hunk does not have the lines that its header counts", err);
        LIST_PUSH(parser->arena, &hunk.lines, line);
        take_end_mark(parser, &hunk);
    }
    if (next_is(parser, "+") || (next_is(parser, "-") && !next_is(parser, "--"))) {
        take_line(parser);
        return refuse(parser, "the hunk has more lines than its header counts", err);
    }
    LIST_PUSH(parser->arena, &newest_file(parser)->hunks, hunk);
    return true;
}

static void take_title(struct parser *parser, const char *line)
{
    struct diff *diff = parser->diff;
    bool subject = text_starts_with(line, "Subject: ");
    if (subject) {
        line += strlen("Subject: ");
        if (*line == '[' && strchr(line, ']'))
            line = strchr(line, ']') + 1;
    }
    const char *title = text_trim(arena_strdup(parser->arena, line + strspn(line, "# ")));
    bool generated = text_starts_with(line, "diff ") || text_starts_with(line, "Index: ") ||
                     text_starts_with(line, "====");
    if (*title && !generated && (subject || !diff->title))
        diff->title = title;
}

static bool take_header_line(struct parser *parser, struct error *err)
{
    const char *line = take_line(parser).data;
    if (text_starts_with(line, "diff --git ")) {
        take_git_line(parser, line + strlen("diff --git "));
    } else if (text_starts_with(line, "--- ") && next_is(parser, "+++ ")) {
        const char *old_path = read_path(parser->arena, line + 4);
        if (!parser->in_git_header)
            LIST_PUSH(parser->arena, &parser->diff->files, (struct diff_file){ 0 });
        parser->in_git_header = false;
        set_paths(newest_file(parser), old_path,
                  read_path(parser->arena, take_line(parser).data + 4));
        if (!next_is(parser, "@@ "))
            return refuse(parser, "no hunk follows the names of the files", err);
    } else if (parser->in_git_header) {
        take_git_header(newest_file(parser), line);
    } else if (!parser->diff->files.count) {
        take_title(parser, line);
    }
    return true;
}

bool diff_parse(struct arena *arena, const char *name, struct bytes text, struct diff *diff,
                struct error *err)
{
    if (text.size >= 2 && (!text.data[0] || !text.data[1] || (unsigned char)*text.data >= 0xfe)) {
        text.data = text_decode(arena, text);
        text.size = strlen(text.data);
    }
    *diff = (struct diff){ 0 };
    struct parser parser = { arena, name, text.data, text.data + text.size, 0, diff, false };
    if (next_is(&parser, "\xef\xbb\xbf"))
        parser.at += 3;
    while (parser.at < parser.end) {
        bool hunk = diff->files.count && next_is(&parser, "@@ ");
        if (!(hunk ? take_hunk(&parser, err) : take_header_line(&parser, err)))
            return false;
    }
    return true;
}

void diff_reverse(struct diff *diff)
{
    for (size_t f = 0; f < diff->files.count; f++) {
        struct diff_file *file = &diff->files.items[f];
        const char *old_path = file->old_path;
        file->old_path = file->new_path;
        file->new_path = old_path;
        for (size_t h = 0; h < file->hunks.count; h++) {
            struct diff_hunk *hunk = &file->hunks.items[h];
            *hunk = (struct diff_hunk){ hunk->new_start, hunk->new_count, hunk->old_start,
                                        hunk->old_count, hunk->lines };
            for (size_t i = 0; i < hunk->lines.count; i++) {
                char *sign = &hunk->lines.items[i].sign;
                *sign = (char)(*sign == '+' ? '-' : *sign == '-' ? '+' : ' ');
            }
        }
    }
}
