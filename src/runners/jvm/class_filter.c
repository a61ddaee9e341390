#include "runners/jvm/class_filter.h"

#include <fnmatch.h>
#include <regex.h>
#include <string.h>

static bool regex_matches(struct arena *arena, const char *pattern, const char *path)
{
    regex_t regex;
    if (regcomp(&regex, arena_printf(arena, "^(%.*s)$", (int)strlen(pattern) - 1, pattern),
                REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&regex, path, 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

/* Ant's patterns, in which "**" stands for any number of folders. */
static bool parts_match(struct strings pattern, size_t p, struct strings path, size_t at)
{
    if (p == pattern.count)
        return at == path.count;
    if (text_equal(pattern.items[p], "**"))
        return parts_match(pattern, p + 1, path, at) ||
               (at < path.count && parts_match(pattern, p, path, at + 1));
    return at < path.count && fnmatch(pattern.items[p], path.items[at], 0) == 0 &&
           parts_match(pattern, p + 1, path, at + 1);
}

static bool pattern_matches(struct arena *arena, const char *pattern, const char *path)
{
    if (text_starts_with(pattern, "%regex["))
        return regex_matches(arena, pattern + strlen("%regex["), path);
    char *plain = arena_printf(arena, "**/%s", pattern), *dot = strrchr(plain, '.');
    if (dot && text_in_list(".java|.class|.*", '|', dot))
        *dot = '\0';
    while ((dot = strchr(plain, '.')))
        *dot = '/';
    const char *name = arena_copy(arena, path, (size_t)(strrchr(path, '.') - path));
    return parts_match(text_split(arena, plain, '/'), 0, text_split(arena, name, '/'), 0);
}

bool class_filter_passes(const struct class_filter *filter, const char *path)
{
    struct arena *arena = arena_new();
    bool passes = !filter->includes.count;
    for (size_t i = 0; i < filter->includes.count && !passes; i++)
        passes = pattern_matches(arena, filter->includes.items[i], path);
    for (size_t i = 0; i < filter->excludes.count && passes; i++)
        passes = !pattern_matches(arena, filter->excludes.items[i], path);
    arena_free(arena);
    return passes;
}
