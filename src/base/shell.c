#include "base/shell.h"

#include <string.h>

#include "base/buffer.h"

#define BLANKS " \t\r"
#define COMMAND_ENDS "&|;()\n"

const char *shell_step(const char *at, char *quote)
{
    if (*at == '\\' && at[1] && (!*quote || (*quote == '"' && strchr("\"\\$`", at[1]))))
        return at + 2;
    if (*at == *quote)
        *quote = '\0';
    else if (!*quote && (*at == '\'' || *at == '"'))
        *quote = *at;
    return at + 1;
}

static struct word next_word(struct arena *arena, const char **script)
{
    struct buffer text = { 0 };
    bool quoted = false;
    for (char quote = '\0'; **script && (quote || !strchr(BLANKS COMMAND_ENDS "<>", **script));) {
        char before = quote;
        *script = shell_step(*script, &quote);
        quoted |= quote != before;
        if (quote == before)
            buffer_add_char(&text, (*script)[-1]);
    }
    return (struct word){ buffer_finish(&text, arena), quoted };
}

struct words shell_next_command(struct arena *arena, const char **script)
{
    struct words words = { 0 };
    *script += strspn(*script, BLANKS COMMAND_ENDS);
    while (**script && !strchr(COMMAND_ENDS, **script)) {
        const char *arrow = *script + strspn(*script, "12");
        bool redirects = *arrow == '<' || *arrow == '>';
        if (redirects)
            *script = arrow + strspn(arrow, "<>&" BLANKS);
        struct word word = next_word(arena, script);
        if (!redirects)
            LIST_PUSH(arena, &words, word);
        *script += strspn(*script, BLANKS);
    }
    return words;
}

char *shell_quote(struct arena *arena, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:,+-";
    if (*text && !text[strspn(text, plain)])
        return arena_strdup(arena, text);
    return arena_printf(arena, "'%s'", strings_join(arena, text_split(arena, text, '\''), "'\\''"));
}
