#include "policy/affected_tests.h"

#include <string.h>

#include "base/file.h"
#include "corpus/changes.h"
#include "policy/staleness.h"
#include "syntax/syntax.h"

#define PROSE_FILES "*.md|*.rst|LICENSE*|.gitignore|.github|.gitlab-ci.yml"
#define TEST_NAMES "test*|Test*|p_*"

/* One version of a file, as hashes: of each outermost function, and of all else. */
struct version {
    bool parsed;
    struct strings names;
    struct map hashes;
    uint64_t rest;
};

/* Blank lines do not count, so that adding a function leaves the rest as it was. */
static uint64_t hash_lines(struct bytes source, size_t start, size_t end, uint64_t hash)
{
    while (start < end) {
        const char *line = source.data + start, *newline = memchr(line, '\n', end - start);
        size_t length = newline ? (size_t)(newline - line) : end - start;
        start += length + 1;
        if (strspn(line, " \t\r") < length)
            hash = hash_bytes(line, length - (line[length - 1] == '\r'), hash);
    }
    return hash;
}

/* The function's start, with its decorators. */
static uint32_t whole_start(const struct outline *outline, const struct function *function)
{
    TSNode node =
        ts_node_named_descendant_for_byte_range(outline->root, function->start, function->end);
    TSNode parent = ts_node_parent(node);
    return !ts_node_is_null(parent) && text_equal(ts_node_type(parent), "decorated_definition")
               ? ts_node_start_byte(parent)
               : function->start;
}

static bool is_test_name(const char *function)
{
    const char *dot = strrchr(function, '.');
    return path_matches(TEST_NAMES, dot ? dot + 1 : function);
}

static struct version read_version(struct arena *arena, struct syntax *syntax, const char *path,
                                   struct bytes source)
{
    struct version version = { 0 };
    const struct language *language = language_of(path, NULL);
    const struct outline *outline;
    struct error unparsed;
    if (!language || !syntax_parse(syntax, language, source, &outline, &unparsed))
        return version;
    size_t at = 0;
    for (size_t i = 0; i < outline->functions.count; i++) {
        const struct function *function = &outline->functions.items[i];
        if (!function->outermost || function->start < at)
            continue;
        /* Decorators run at import, so they belong to the rest; a test's are its own. */
        size_t start =
            is_test_name(function->name) ? whole_start(outline, function) : function->start;
        const char *name = arena_strdup(arena, function->name);
        uint64_t hash = map_get(&version.hashes, name);
        hash = hash_bytes(source.data + start, function->end - start, hash);
        map_put(arena, &version.hashes, name, (uint32_t)hash >> 1);
        LIST_PUSH(arena, &version.names, name);
        version.rest = hash_lines(source, at, start, version.rest);
        at = function->end;
    }
    version.rest = hash_lines(source, at, source.size, version.rest);
    version.parsed = !ts_node_has_error(outline->root);
    return version;
}

static void mark(struct affected_tests *affected, const char *name)
{
    map_put(affected->arena, &affected->changed, name, 0);
}

/* Marks the functions of `one` that `other` lacks or has otherwise. A function that came, went or
 * is newer than reach.txt may be reached by whoever loads the file, unless it is a test. */
static void mark_functions(struct affected_tests *affected, const char *path,
                           const struct version *one, const struct version *other)
{
    for (size_t i = 0; i < one->names.count; i++) {
        const char *function = one->names.items[i];
        const char *name = reach_name(affected->arena, path, function);
        uint32_t hash = map_get(&other->hashes, function);
        if (hash == map_get(&one->hashes, function))
            continue;
        mark(affected, name);
        if (hash == NOT_FOUND ? !is_test_name(function)
                              : map_get(&affected->reach.names, name) == NOT_FOUND)
            mark(affected, path);
    }
}

static bool mark_file(struct affected_tests *affected, const struct project *project,
                      struct syntax *syntax, const struct changes *changes,
                      const struct file_change *change, struct error *err)
{
    struct arena *arena = affected->arena;
    const char *path = change->old_path ? change->old_path : change->path;
    mark(affected, reach_name(arena, path, REACH_ANYTHING));
    if (map_get(&affected->reach.names, path) == NOT_FOUND &&
        map_get(&affected->reach.names, REACH_UNLISTED) == NOT_FOUND)
        return true;
    struct bytes old, now;
    struct version before = { 0 }, after = { 0 };
    if (change->kind == CHANGE_EDITED && language_of(path, NULL)) {
        if (!changes_old_content(arena, project, changes, change, &old, err) ||
            !file_read(arena, project_path(arena, project, path), &now, err))
            return false;
        before = read_version(arena, syntax, path, old);
        after = read_version(arena, syntax, path, now);
    }
    if (!before.parsed || !after.parsed || before.rest != after.rest)
        mark(affected, path);
    mark_functions(affected, path, &before, &after);
    mark_functions(affected, path, &after, &before);
    if (map_get(&affected->changed, path) != NOT_FOUND && !path_matches(PROSE_FILES, path))
        affected->unlisted = path;
    return true;
}

/* Whether some test is known to use a file of this kind. The source of a compiled extension is not
 * among them, although tests run it. */
static bool kind_is_traced(const struct affected_tests *affected, const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t t = 0; extension && t < affected->reach.reaches.count; t++)
        for (size_t i = 0; i < affected->reach.reaches.items[t].count; i++)
            if (text_ends_with(affected->reach.reaches.items[t].items[i], extension) ||
                text_equal(affected->reach.reaches.items[t].items[i], REACH_UNLISTED))
                return true;
    return false;
}

static bool affects_everything(const struct affected_tests *affected,
                               const struct file_change *change)
{
    const char *path = change->path;
    if (text_starts_with(path, "../"))
        return !path_matches(PROSE_FILES, path);
    return path_matches(SETUP_FILES, path) ||
           (change->kind != CHANGE_EDITED && text_equal(path_name(path), "conftest.py")) ||
           (path_matches("*.pyx|*.c|*.h|*.cc|*.cpp|*.rs", path) && !kind_is_traced(affected, path));
}

bool affected_tests_open(struct arena *arena, const struct project *project, const char *ref,
                         struct affected_tests *affected, struct error *err)
{
    struct changes changes;
    *affected = (struct affected_tests){ .arena = arena };
    if (!changes_since(arena, project, ref, &changes, err) ||
        !reach_file_read(arena, project, &affected->reach, err))
        return false;
    struct syntax *syntax = syntax_open();
    bool ok = true;
    for (size_t i = 0; ok && i < changes.files.count; i++) {
        const struct file_change *change = &changes.files.items[i];
        if (path_matches(POLICY_FILES, change->path))
            continue;
        if (!affected->everything && affects_everything(affected, change))
            affected->everything = change->path;
        ok = mark_file(affected, project, syntax, &changes, change, err);
    }
    syntax_close(syntax);
    return ok;
}

const char *affected_tests_reason(const struct affected_tests *affected,
                                  const struct keep_entry *test)
{
    uint32_t place = keep_entry_find(test, &affected->reach.tests);
    struct strings names =
        place == NOT_FOUND ? (struct strings){ 0 } : affected->reach.reaches.items[place];
    if (!names.count || strings_contain(names, REACH_ANYTHING))
        return "its reach is not known";
    if (affected->unlisted && strings_contain(names, REACH_UNLISTED))
        return arena_printf(affected->arena, "%s changed", affected->unlisted);
    for (size_t i = 0; i < names.count; i++)
        if (map_get(&affected->changed, names.items[i]) != NOT_FOUND)
            return arena_printf(affected->arena, "%.*s changed",
                                (int)strlen(names.items[i]) -
                                    (text_ends_with(names.items[i], "::" REACH_ANYTHING) ? 3 : 0),
                                names.items[i]);
    return affected->everything ? arena_printf(affected->arena, "%s changed", affected->everything)
                                : NULL;
}
