#include "base/pattern.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

static bool pattern_matches(char *pattern, const char *path)
{
    if (text_ends_with(pattern, "/"))
        pattern[strlen(pattern) - 1] = '\0';
    if (strchr(pattern, '/')) {
        /* Here a star also crosses slashes, so two stars mean what people expect. */
        const char *from_start = pattern + (text_starts_with(pattern, "./") ? 2 : *pattern == '/');
        return fnmatch(from_start, path, FNM_LEADING_DIR) == 0 ||
               (text_starts_with(pattern, "**/") && pattern_matches(pattern + 3, path));
    }
    for (const char *rest = path; rest; rest = strchr(rest, '/')) {
        rest += *rest == '/';
        if (fnmatch(pattern, rest, FNM_LEADING_DIR | FNM_PATHNAME) == 0)
            return true;
    }
    return false;
}

bool path_matches(const char *patterns, const char *path)
{
    for (const char *at = patterns; at && *at; at += *at == '|') {
        char pattern[PATH_MAX];
        size_t size = strcspn(at, "|");
        snprintf(pattern, sizeof pattern, "%.*s", (int)size, at);
        if (pattern_matches(pattern, path))
            return true;
        at += size;
    }
    return false;
}

/* A path that has matched the first `done` parts of the pattern. */
struct lead {
    const char *path;
    size_t done;
};

struct leads {
    struct lead *items;
    size_t count, capacity;
};

static void follow(struct arena *arena, struct leads *leads, struct lead lead, const char *part)
{
    struct strings names = { 0 };
    struct error ignored;
    struct stat info;
    bool any_depth = text_equal(part, "**");
    if (any_depth || !strpbrk(part, "*?["))
        LIST_PUSH(
            arena, leads,
            (struct lead){ path_join(arena, lead.path, any_depth ? "" : part), lead.done + 1 });
    if (!strpbrk(part, "*?[") || !folder_list(arena, lead.path, &names, &ignored))
        return;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, lead.path, names.items[i]);
        if (fnmatch(part, names.items[i], FNM_PERIOD) == 0 &&
            (!any_depth || (lstat(path, &info) == 0 && S_ISDIR(info.st_mode))))
            LIST_PUSH(arena, leads, (struct lead){ path, lead.done + !any_depth });
    }
}

struct strings pattern_find_files(struct arena *arena, const char *folder, const char *pattern)
{
    struct strings parts = text_split(arena, pattern, '/'), found = { 0 };
    struct leads leads = { 0 };
    LIST_PUSH(arena, &leads, (struct lead){ *pattern == '/' ? "/" : folder, 0 });
    while (leads.count) {
        struct lead lead = leads.items[--leads.count];
        if (lead.done < parts.count)
            follow(arena, &leads, lead, parts.items[lead.done]);
        else if (file_exists(lead.path) && !file_is_folder(lead.path))
            LIST_PUSH(arena, &found, lead.path);
    }
    strings_sort(&found);
    return found;
}
