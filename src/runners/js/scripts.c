#include "runners/js/scripts.h"

#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/shell.h"
#include "runners/js/npm.h"
#include "runners/js/packages.h"

/* In the order in which a dependency on one is taken to mean that it runs the tests. */
static const char *const packaged_tools[] = { "vitest", "jest", "mocha" };

#define SCRIPT_RUNNERS "npm|yarn|pnpm|run-s|run-p|npm-run-all"
#define WORKSPACE_FLAGS "-w|-ws|--ws|--workspace|--workspaces|workspace|workspaces|-r|--recursive"

enum { SCRIPT_DEPTH = 5 };

/* One package while its scripts are read. */
struct search {
    struct arena *arena;
    const char *path, *folder; /* absolute, and from the root */
    const json_t *scripts;
    struct npm_calls *calls;
    const char *first; /* the script that the search began with */
};

/* The paths below `folder` that match, relative to it. */
static struct strings expand(struct arena *arena, const char *folder, const char *pattern)
{
    struct buffer full = { 0 };
    for (const char *at = folder; *at; at++)
        buffer_printf(&full, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    buffer_printf(&full, "/%s", pattern);
    struct strings paths = { 0 };
    glob_t found;
    if (glob(full.bytes, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            LIST_PUSH(arena, &paths, arena_strdup(arena, found.gl_pathv[i] + strlen(folder) + 1));
    globfree(&found);
    buffer_free(&full);
    return paths;
}

static bool has_word(struct words words, const char *list)
{
    for (size_t i = 0; i < words.count; i++)
        if (text_in_list(list, '|', words.items[i].text))
            return true;
    return false;
}

/* The runner that the word at `place` calls, or NULL. */
static const char *tool_at(struct arena *arena, struct words words, size_t place)
{
    const char *name = path_name(words.items[place].text);
    if (text_in_list("node|tsx", '|', name))
        return has_word(words, "--test") ? "node" : NULL;
    for (size_t i = 0; i < COUNT_OF(packaged_tools); i++) {
        const char *tool = packaged_tools[i];
        if (text_in_list(arena_printf(arena, "%s|_%s|%s.js|%s.mjs", tool, tool, tool, tool), '|',
                         name))
            return tool;
    }
    return NULL;
}

static void add_call(struct search *search, struct words words, size_t place, const char *tool)
{
    struct arena *arena = search->arena;
    struct npm_call call = { .folder = search->folder, .script = search->first, .tool = tool };
    bool after_node = false;
    for (size_t i = 0; i < place; i++) {
        const char *text = words.items[i].text;
        if (after_node)
            LIST_PUSH(arena, &call.node_flags, text);
        else if (*text != '-' && strchr(text, '=') && !strchr(text, '$'))
            LIST_PUSH(arena, &call.env, text);
        after_node |= text_equal(text, "node");
    }
    if (text_equal(path_name(words.items[place].text), "tsx"))
        LIST_PUSH(arena, &call.node_flags, "--import=tsx");
    for (size_t i = place + 1; i < words.count; i++) {
        struct word word = words.items[i];
        struct strings paths = { 0 };
        if (!word.quoted && strpbrk(word.text, "*?["))
            paths = expand(arena, search->path, word.text);
        if (!paths.count && !text_equal(word.text, "--"))
            LIST_PUSH(arena, &paths, word.text);
        strings_extend(arena, &call.arguments, paths);
    }
    LIST_PUSH(arena, search->calls, call);
}

static void search_script(struct search *search, const char *name, struct words handed, int depth);

/* False if the command names no other script, as `npm run unit` and `run-s test:*` do. */
static bool follow_scripts(struct search *search, struct words words, int depth)
{
    size_t first = 0;
    while (first < words.count && !text_in_list(SCRIPT_RUNNERS, '|', words.items[first].text))
        first++;
    if (first < words.count && has_word(words, WORKSPACE_FLAGS))
        return true;
    bool followed = false;
    size_t end = first;
    while (end < words.count && !text_equal(words.items[end].text, "--"))
        end++;
    struct words handed = { 0 };
    for (size_t i = end + 1; i < words.count; i++)
        LIST_PUSH(search->arena, &handed, words.items[i]);
    for (size_t i = first + 1; i < end; i++) {
        const char *name;
        json_t *script;
        json_object_foreach((json_t *)search->scripts, name, script)
        {
            if (fnmatch(words.items[i].text, name, 0) != 0)
                continue;
            followed = true;
            search_script(search, name, handed, depth + 1);
        }
    }
    return followed;
}

static void search_script(struct search *search, const char *name, struct words handed, int depth)
{
    const char *script = json_string_value(json_object_get(search->scripts, name));
    while (script && *script && depth < SCRIPT_DEPTH) {
        struct words words = shell_next_command(search->arena, &script);
        for (size_t i = 0; !*script && i < handed.count; i++)
            LIST_PUSH(search->arena, &words, handed.items[i]);
        const char *tool = NULL;
        size_t place = follow_scripts(search, words, depth) ? words.count : 0;
        while (place < words.count && !(tool = tool_at(search->arena, words, place)))
            place++;
        if (tool)
            add_call(search, words, place, tool);
    }
}

static void search_package(struct arena *arena, const struct project *project, const char *folder,
                           struct npm_calls *calls)
{
    struct error ignored;
    const char *path = project_path(arena, project, folder);
    json_t *manifest = npm_read_manifest(arena, path, &ignored);
    struct search search = { arena, path,  folder, json_object_get(manifest, "scripts"),
                             calls, "test" };
    size_t before = calls->count;
    search_script(&search, search.first, (struct words){ 0 }, 0);
    search.first = "test:unit";
    if (calls->count == before)
        search_script(&search, search.first, (struct words){ 0 }, 0);
    json_decref(manifest);
}

static bool imports_node_test(struct arena *arena, const struct project *project)
{
    struct strings files;
    struct error ignored;
    project_list_files(arena, project->root, &files, &ignored);
    for (size_t i = 0; i < files.count; i++) {
        struct bytes content;
        if (path_matches("*test*", files.items[i]) &&
            path_matches("*.[jt]s|*.[cm][jt]s", path_name(files.items[i])) &&
            file_read(arena, project_path(arena, project, files.items[i]), &content, &ignored) &&
            (strstr(content.data, "'node:test'") || strstr(content.data, "\"node:test\"")))
            return true;
    }
    return false;
}

static const char *implied_tool(struct arena *arena, const struct project *project,
                                const json_t *manifest)
{
    for (size_t i = 0; i < COUNT_OF(packaged_tools); i++)
        if (json_object_get(json_object_get(manifest, "devDependencies"), packaged_tools[i]) ||
            json_object_get(json_object_get(manifest, "dependencies"), packaged_tools[i]))
            return packaged_tools[i];
    /* A manifest that cannot be read counts, so that `start` gets to say what is wrong with it. */
    return !manifest || imports_node_test(arena, project) ? "node" : NULL;
}

struct npm_calls npm_find_calls(struct arena *arena, const struct project *project)
{
    struct npm_calls calls = { 0 };
    if (!project_has(project, "package.json"))
        return calls;
    struct error ignored;
    json_t *manifest = npm_read_manifest(arena, project->root, &ignored);
    search_package(arena, project, "", &calls);
    struct strings folders = calls.count ? (struct strings){ 0 } : packages_folders(arena, project);
    for (size_t i = 0; i < folders.count; i++)
        search_package(arena, project, folders.items[i], &calls);
    const char *tool = calls.count ? NULL : implied_tool(arena, project, manifest);
    if (tool)
        LIST_PUSH(arena, &calls, (struct npm_call){ .folder = "", .tool = tool });
    json_decref(manifest);
    return calls;
}

struct npm_scripts npm_find_scripts(struct arena *arena, const struct project *project)
{
    struct npm_scripts scripts = { 0 };
    json_t *manifest = npm_read_manifest(arena, project->root, &(struct error){ 0 });
    const char *test =
        json_string_value(json_object_get(json_object_get(manifest, "scripts"), "test"));
    /* That is what `npm init` writes. */
    bool has_own = test && !strstr(test, "no test specified");
    json_decref(manifest);
    if (has_own)
        LIST_PUSH(arena, &scripts, (struct npm_script){ "", "test" });
    struct npm_calls calls = has_own ? (struct npm_calls){ 0 } : npm_find_calls(arena, project);
    for (size_t i = 0; i < calls.count; i++)
        if (calls.items[i].script &&
            (!i || !text_equal(calls.items[i].folder, calls.items[i - 1].folder)))
            LIST_PUSH(arena, &scripts,
                      (struct npm_script){ calls.items[i].folder, calls.items[i].script });
    return scripts;
}
