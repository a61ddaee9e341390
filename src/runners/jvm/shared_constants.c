#include "runners/jvm/shared_constants.h"

#include <string.h>

#include "base/buffer.h"

static bool has_text(const char *text, size_t size, const char *part)
{
    return memmem(text, size, part, strlen(part)) != NULL;
}

/* The length of the comment at `text`, or 0. */
static size_t comment_size(const char *text)
{
    const char *end = text_starts_with(text, "/*") ? strstr(text + 2, "*/") : NULL;
    return end ? (size_t)(end + 2 - text) : text_starts_with(text, "//") ? strcspn(text, "\n") : 0;
}

bool java_shares_constants(struct bytes source)
{
    struct buffer head = { 0 }; /* the declaration so far, without comments */
    bool in_interface = false, shares = false;
    for (const char *at = source.data; *at && !shares; at++) {
        /* In a string, what looks like a comment has no blank before it. */
        size_t comment = at == source.data || strchr(" \t\n;{}", at[-1]) ? comment_size(at) : 0;
        const char *text = buffer_text(&head);
        if (comment) {
            at += comment - 1;
        } else if (*at == '=') {
            bool constant = in_interface || (has_text(text, head.size, "final") &&
                                             has_text(text, head.size, "static"));
            shares = constant && !has_text(text, head.size, "private ") &&
                     !text_starts_with(at, "= new ");
        } else if (strchr(";{}", *at)) {
            in_interface |= has_text(text, head.size, "interface ");
            buffer_clear(&head);
        } else {
            buffer_add_char(&head, *at);
        }
    }
    buffer_free(&head);
    return shares;
}
