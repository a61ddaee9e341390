#include "base/git.h"

#include <string.h>

#include "base/process.h"

bool git_run(struct arena *arena, const char *folder, struct bytes *answer, struct error *err, ...)
{
    struct launch launch = { .folder = folder, .keep_stdout = true };
    strings_add(arena, &launch.argv, "git", "--no-optional-locks", "-c", "core.quotePath=false",
                NULL);
    size_t first = launch.argv.count;
    va_list args;
    va_start(args, err);
    for (const char *argument; (argument = va_arg(args, const char *));)
        LIST_PUSH(arena, &launch.argv, argument);
    va_end(args);
    struct process_result result;
    bool ok = process_check(
        arena, &launch, arena_printf(arena, "'git %s'", launch.argv.items[first]), &result, err);
    *answer = result.out;
    return ok;
}

struct strings git_split(struct arena *arena, struct bytes answer)
{
    struct strings parts = { 0 };
    for (size_t at = 0; at < answer.size; at += strlen(answer.data + at) + 1)
        LIST_PUSH(arena, &parts, answer.data + at);
    return parts;
}

char *git_unquote(struct arena *arena, const char *text, size_t size)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    char *name = arena_copy(arena, text, size), *out = name;
    if (*name != '"')
        return name;
    for (const char *at = name + 1; *at && *at != '"'; at++) {
        if (*at != '\\' || !at[1]) {
            *out++ = *at;
        } else if (strspn(++at, "01234567") >= 3) {
            *out++ = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 2;
        } else {
            const char *letter = strchr(letters, *at);
            *out++ = *(letter ? &meanings[letter - letters] : at);
        }
    }
    *out = '\0';
    return name;
}
