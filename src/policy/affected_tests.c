#include "policy/affected_tests.h"

#include <string.h>

#include "base/file.h"
#include "base/git.h"
#include "corpus/changes.h"
#include "policy/file_parts.h"
#include "policy/other_files.h"

#define SINCE_TRACE " since its reach was traced"

struct comparison {
    struct arena *arena;
    const struct project *project;
    struct affected_tests *affected;
    const struct reach_file *reach;
    struct checkout checkout;
    struct syntax *syntax;
    struct changes changes; /* since the REF */
    struct bitset edited;   /* files of `reach` */
};

static void set_once(const char **reason, const char *text)
{
    *reason = *reason ? *reason : text;
}

/* `function` may be NULL. */
static const char *reason_for(const struct comparison *comparison, const char *path,
                              const char *function)
{
    const struct file_change *change = changes_find(&comparison->changes, path);
    const char *verb = !change                          ? "changed" SINCE_TRACE
                       : change->kind == CHANGE_EDITED  ? "changed"
                       : change->kind == CHANGE_DELETED ? "is gone"
                                                        : "is new";
    comparison->affected->outdated |= !change;
    return arena_printf(comparison->arena, "%s%s%s %s", path, function ? "::" : "",
                        function ? function : "", verb);
}

static void affect_all(const struct comparison *comparison, const char *path)
{
    set_once(&comparison->affected->all, reason_for(comparison, path, NULL));
}

static void compare_tests(const struct comparison *comparison, uint32_t f,
                          const struct digest *digest)
{
    struct map hashes = { 0 };
    for (size_t i = 0; i < digest->functions.count; i++)
        map_put(comparison->arena, &hashes,
                file_parts_test(comparison->arena, digest, digest->functions.items[i].short_name),
                0);
    for (size_t t = 0; t < comparison->reach->tests.count; t++) {
        const struct traced_test *test = &comparison->reach->tests.items[t];
        if (test->file == f && test->own && map_get(&hashes, test->own) == NOT_FOUND)
            set_once(&comparison->affected->tests[t], "the test itself changed");
    }
}

/* Marks the parts in which this version of the file differs from the traced one. */
static void compare_version(struct comparison *comparison, uint32_t f, struct bytes source)
{
    struct arena *arena = comparison->arena;
    const struct reach_file *reach = comparison->reach;
    const struct traced_file *file = &reach->files.items[f];
    const char **reasons = comparison->affected->parts;
    bool shares = runner_shares_process(reach->runner);
    struct digest digest = { 0 };
    if (file->apart != APART_NONE || shares)
        digest =
            digest_file(arena, comparison->syntax, file->path, source, file->apart == APART_TESTS);
    bitset_add(comparison->edited, f);
    set_once(&reasons[file->whole_part], reason_for(comparison, file->path, NULL));
    if (file->apart == APART_NONE || !digest.parsed ||
        !text_equal(file->rest, file_parts_rest(arena, reach, file, &digest))) {
        set_once(&reasons[file->rest_part], reasons[file->whole_part]);
        if (reach->lines_only || file->has_effects || (shares && digest.has_effects))
            affect_all(comparison, file->path);
    }
    for (size_t i = 0; i < file->function_parts.count; i++) {
        const struct part *part = &reach->parts.items[file->function_parts.items[i]];
        if (!text_equal(part->hash, file_parts_function(arena, &digest, part->function)))
            set_once(&reasons[file->function_parts.items[i]],
                     reason_for(comparison, file->path, part->function));
    }
    compare_tests(comparison, f, &digest);
}

static struct bytes content_now(const struct comparison *comparison, const char *path)
{
    struct bytes content = { "", 0 };
    if (language_of(path, NULL))
        file_read(comparison->arena, project_path(comparison->arena, comparison->project, path),
                  &content, &(struct error){ 0 });
    return content;
}

static void check_test_file(const struct comparison *comparison, const char *path)
{
    struct digest digest = { .parsed = true };
    if (runner_shares_process(comparison->reach->runner))
        digest = digest_file(comparison->arena, comparison->syntax, path,
                             content_now(comparison, path), true);
    if (!digest.parsed || digest.has_effects)
        affect_all(comparison, path);
}

/* A folder that lost a file, or gained one, may be listed by any test. */
static void note_came_or_went(struct comparison *comparison, const char *path)
{
    enum concern concern = other_file_concern(&comparison->checkout, comparison->reach, path);
    uint32_t f = map_get(&comparison->reach->paths, path);
    if (concern != CONCERN_TEST_FILE && concern != CONCERN_NONE)
        affect_all(comparison, path);
    else if (concern == CONCERN_TEST_FILE && f != NOT_FOUND)
        compare_version(comparison, f, (struct bytes){ "", 0 });
    if (concern == CONCERN_TEST_FILE)
        check_test_file(comparison, path);
}

static bool compare_change(struct comparison *comparison, const struct changes *changes,
                           const struct file_change *change, struct error *err)
{
    const char *path = change->path;
    enum concern concern = other_file_concern(&comparison->checkout, comparison->reach, path);
    uint32_t f = map_get(&comparison->reach->paths, path);
    struct bytes old;
    if (f != NOT_FOUND && comparison->reach->files.items[f].untracked &&
        change->kind == CHANGE_ADDED &&
        text_equal(comparison->reach->files.items[f].content,
                   checkout_hash(&comparison->checkout, path)) &&
        comparison->checkout.files.items[map_get(&comparison->checkout.paths, path)].untracked)
        return true;
    if (change->kind != CHANGE_EDITED || (change->whole && change->hunks.count)) {
        note_came_or_went(comparison, path);
        note_came_or_went(comparison, change->old_path);
    } else if (concern == CONCERN_ALL || (concern == CONCERN_UNKNOWN && f == NOT_FOUND)) {
        affect_all(comparison, path);
    } else if (concern == CONCERN_TEST_FILE && f == NOT_FOUND) {
        check_test_file(comparison, path);
    } else if (concern != CONCERN_NONE && f != NOT_FOUND) {
        if (!changes_old_content(comparison->arena, comparison->project, changes, change, &old,
                                 err))
            return false;
        compare_version(comparison, f, old);
        if (comparison->reach->is_format_1)
            compare_version(comparison, f, content_now(comparison, path));
    }
    return true;
}

static bool compare_changes(struct comparison *comparison, const struct changes *changes,
                            struct error *err)
{
    for (size_t i = 0; i < changes->files.count && !comparison->affected->all; i++)
        if (!compare_change(comparison, changes, &changes->files.items[i], err))
            return false;
    return true;
}

static void compare_with_trace(struct comparison *comparison)
{
    const struct reach_file *reach = comparison->reach;
    const struct checkout *checkout = &comparison->checkout;
    for (uint32_t f = 0; f < reach->files.count && !comparison->affected->all; f++) {
        const struct traced_file *file = &reach->files.items[f];
        const char *hash = checkout_hash(checkout, file->path);
        if (text_equal(hash, file->content) || (!hash && file->untracked))
            continue;
        enum concern concern = other_file_concern(checkout, reach, file->path);
        if (!hash)
            note_came_or_went(comparison, file->path);
        else if (concern == CONCERN_ALL || (concern == CONCERN_UNKNOWN && file->untracked))
            affect_all(comparison, file->path);
        else if (concern != CONCERN_NONE)
            compare_version(comparison, f, content_now(comparison, file->path));
    }
    for (size_t i = 0; i < checkout->files.count && !comparison->affected->all; i++) {
        const char *path = checkout->files.items[i].path;
        if (map_get(&reach->paths, path) == NOT_FOUND &&
            other_file_concern(checkout, reach, path) == CONCERN_TEST_FILE)
            check_test_file(comparison, path);
    }
    if (comparison->affected->all || text_equal(reach->others, other_files_hash(checkout, reach)))
        return;
    comparison->affected->all = "a file that no test opens came, went or changed" SINCE_TRACE;
    comparison->affected->outdated = true;
}

/* Format 1 has no hashes, so the commit that wrote it stands for the time of the trace. */
static bool compare_with_commit(struct comparison *comparison, struct error *err)
{
    struct bytes commit;
    struct changes changes;
    if (!git_run(comparison->arena, comparison->project->root, &commit, err, "rev-list", "-1",
                 "HEAD", "--", REACH_FILE, NULL))
        return false;
    return !commit.size ||
           (changes_since(comparison->arena, comparison->project,
                          text_trim(arena_strdup(comparison->arena, commit.data)), &changes, err) &&
            compare_changes(comparison, &changes, err));
}

/* With `loading`, only what may change how its file loads. */
static const char *reason_of(const struct affected_tests *affected, uint32_t t, bool loading)
{
    struct ids parts = affected->reach.tests.items[t].parts;
    for (size_t i = 0; i < parts.count; i++)
        if (affected->parts[parts.items[i]] &&
            !(loading && affected->reach.parts.items[parts.items[i]].function))
            return affected->parts[parts.items[i]];
    return affected->tests[t] ? affected->tests[t] : affected->all;
}

static bool runs_code_of(const struct traced_test *test, const struct traced_file *file)
{
    for (size_t i = 0; i < file->function_parts.count; i++)
        if (ids_contain(test->parts, file->function_parts.items[i]))
            return true;
    return false;
}

/* An edit in a function that no test runs can still keep its file from loading. A trace may name a
 * file that only a neighbour loads, so one test is enough only if it runs code of that file. */
static void load_edited_file(const struct comparison *comparison, const struct traced_file *file)
{
    const struct reach_file *reach = comparison->reach;
    struct affected_tests *affected = comparison->affected;
    const char *reason =
        arena_printf(comparison->arena, "%s, and no test of the gate runs its code",
                     affected->parts[file->whole_part]);
    const char **chosen = &affected->parts[file->rest_part];
    for (uint32_t t = (uint32_t)reach->tests.count; t-- > 0;) {
        if (!runs_code_of(&reach->tests.items[t], file))
            continue;
        chosen = &affected->tests[t];
        if (reason_of(affected, t, false))
            break;
    }
    set_once(chosen, reason);
}

bool affected_tests_open(struct arena *arena, const struct project *project,
                         const struct settings *settings, const char *ref,
                         struct affected_tests *affected, struct error *err)
{
    const struct reach_file *reach = &affected->reach;
    struct comparison comparison = {
        .arena = arena, .project = project, .affected = affected, .reach = reach
    };
    *affected = (struct affected_tests){ .arena = arena };
    if ((ref && !changes_since(arena, project, ref, &comparison.changes, err)) ||
        !reach_file_read(arena, project, &affected->reach, err))
        return false;
    affected->parts = ARENA_ARRAY(arena, const char *, reach->parts.count);
    affected->tests = ARENA_ARRAY(arena, const char *, reach->tests.count);
    bool matters = ref && reach->tests.count;
    for (size_t f = 0; f < reach->files.count; f++)
        matters |= reach->files.items[f].idle;
    if (!matters)
        return true;
    comparison.edited = bitset_new(arena, reach->files.count);
    comparison.syntax = syntax_open();
    bool ok = checkout_read(arena, project, settings, &comparison.checkout, err) &&
              compare_changes(&comparison, &comparison.changes, err) &&
              (!reach->is_format_1 || compare_with_commit(&comparison, err));
    if (ok && !reach->is_format_1)
        compare_with_trace(&comparison);
    for (uint32_t f = 0; f < reach->files.count; f++)
        if (bitset_has(comparison.edited, f) && reach->files.items[f].apart == APART_ALL &&
            !reach->files.items[f].gate_runs)
            load_edited_file(&comparison, &reach->files.items[f]);
    syntax_close(comparison.syntax);
    return ok;
}

static uint32_t place_of(const struct affected_tests *affected, const char *id)
{
    return id ? map_get(&affected->reach.keys, reach_test_key(affected->arena, id)) : NOT_FOUND;
}

const char *affected_tests_reason(const struct affected_tests *affected,
                                  const struct keep_entry *test)
{
    uint32_t t = place_of(affected, test->id);
    t = t == NOT_FOUND ? place_of(affected, test->uncommented) : t;
    return t != NOT_FOUND         ? reason_of(affected, t, false)
           : affected->reach.flaw ? affected->reach.flaw
                                  : "its reach is not known";
}

struct strings affected_tests_idle_files(const struct affected_tests *affected,
                                         struct strings left_out)
{
    const struct reach_file *reach = &affected->reach;
    struct bitset out = bitset_new(affected->arena, reach->tests.count);
    struct bitset needed = bitset_new(affected->arena, reach->files.count);
    for (size_t i = 0; i < left_out.count; i++) {
        uint32_t t = place_of(affected, left_out.items[i]);
        if (t != NOT_FOUND)
            bitset_add(out, t);
    }
    for (uint32_t t = 0; t < reach->tests.count; t++)
        if (reach->tests.items[t].file != NOT_FOUND &&
            (!bitset_has(out, t) || reason_of(affected, t, true)))
            bitset_add(needed, reach->tests.items[t].file);
    struct strings paths = { 0 };
    for (size_t f = 0; f < reach->files.count; f++)
        if (reach->files.items[f].idle && !bitset_has(needed, f) &&
            !affected->parts[reach->files.items[f].whole_part])
            LIST_PUSH(affected->arena, &paths, reach->files.items[f].path);
    return paths;
}

const char *affected_tests_file(const struct affected_tests *affected, const char *test)
{
    uint32_t t = place_of(affected, test);
    uint32_t f = t == NOT_FOUND ? t : affected->reach.tests.items[t].file;
    return f == NOT_FOUND ? NULL : affected->reach.files.items[f].path;
}
