#include "policy/other_files.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/git.h"
#include "policy/staleness.h"
#include "reuse/dependencies.h"
#include "runners/runner.h"
#include "syntax/language.h"

#define PYTHON_TEST_FILES "test_*.py|*_test.py"
#define SCRIPT_TEST_FILES "*.test.[jt]s|*.test.[jt]sx|*.test.[cm][jt]s|*.spec.[jt]s|*.spec.[jt]sx"
#define SUBMODULE_MODE "160000 "

const struct option other_files_options[] = {
    { .name = "affects-all",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "PATTERN",
      .help = "a change to these paths runs every demoted test" },
    { .name = "affects-none",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "PATTERN",
      .help = "a change to these paths runs no demoted test" },
    { 0 },
};

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const struct checkout_file *)a)->path, ((const struct checkout_file *)b)->path);
}

/* An entry of --stage is "mode object stage\tpath". */
static bool ask_git(struct checkout *checkout, bool untracked, struct error *err)
{
    struct arena *arena = checkout->arena;
    const struct project *project = checkout->project;
    struct bytes answer;
    if (!git_run(arena, project->top, &answer, err, "ls-files", "-z", "--exclude-standard",
                 untracked ? "--others" : "--stage", NULL))
        return false;
    struct strings entries = git_split(arena, answer);
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i], *path = untracked ? entry : strchr(entry, '\t') + 1;
        bool is_submodule = !untracked && text_starts_with(entry, SUBMODULE_MODE);
        path = path_relative(arena, project->root, path_join(arena, project->top, path));
        LIST_PUSH(arena, &checkout->files,
                  (struct checkout_file){ path, is_submodule ? entry : NULL, untracked });
    }
    return true;
}

bool checkout_read(struct arena *arena, const struct project *project,
                   const struct settings *settings, struct checkout *checkout, struct error *err)
{
    *checkout = (struct checkout){
        .arena = arena,
        .project = project,
        .affect_all = strings_join(arena, settings_list(settings, "affects-all"), "|"),
        .affect_none = strings_join(arena, settings_list(settings, "affects-none"), "|"),
    };
    struct strings paths = { 0 };
    if (project->in_git ? !ask_git(checkout, false, err) || !ask_git(checkout, true, err)
                        : !project_list_files(arena, project->root, &paths, err))
        return false;
    for (size_t i = 0; i < paths.count; i++)
        LIST_PUSH(arena, &checkout->files, (struct checkout_file){ .path = paths.items[i] });
    sort_items(checkout->files.items, checkout->files.count, sizeof *checkout->files.items,
               compare_files);
    for (uint32_t i = 0; i < checkout->files.count; i++)
        map_put(arena, &checkout->paths, checkout->files.items[i].path, i);
    return true;
}

const char *checkout_hash(const struct checkout *checkout, const char *path)
{
    const char *full = project_path(checkout->arena, checkout->project, path);
    char target[PATH_MAX];
    struct stat info;
    if (lstat(full, &info) != 0)
        return NULL;
    ssize_t size = readlink(full, target, sizeof target);
    return reach_hash(checkout->arena, size > 0 ? hash_bytes(target, (size_t)size, S_IFLNK)
                                       : S_ISREG(info.st_mode)
                                           ? file_hash(full) + (info.st_mode & S_IXUSR)
                                           : 0);
}

/* Format 1 names no runner, and knew the reach of Python tests alone. */
static bool is_runners_code(const struct reach_file *reach, const char *path)
{
    const char *names = "python";
    for (const struct runner *const *runner = runners; *runner; runner++)
        if (text_equal((*runner)->name, reach->runner))
            names = (*runner)->languages;
    const struct language *language = language_of(path, names);
    return language && names && text_in_list(names, '|', language->name);
}

enum concern other_file_concern(const struct checkout *checkout, const struct reach_file *reach,
                                const char *path)
{
    struct stat info;
    const char *name = path_name(path);
    if (path_matches(checkout->affect_all, path) || text_equal(path, PROJECT_POLICY "/config.yaml"))
        return CONCERN_ALL;
    if (path_matches(checkout->affect_none, path) ||
        path_matches(POLICY_FILES "|__pycache__|" PROJECT_CACHE, path))
        return CONCERN_NONE;
    if (path_matches(SETUP_FILES, name) ||
        (lstat(project_path(checkout->arena, checkout->project, path), &info) == 0 &&
         !S_ISREG(info.st_mode)))
        return CONCERN_ALL;
    if (reach->lines_only || text_starts_with(path, "../"))
        return CONCERN_UNKNOWN;
    if (is_runners_code(reach, path))
        return path_matches(PYTHON_TEST_FILES "|" SCRIPT_TEST_FILES, name) ? CONCERN_TEST_FILE
                                                                           : CONCERN_PRESENCE;
    return dependencies_is_prose(name) ? CONCERN_PRESENCE : CONCERN_UNKNOWN;
}

const char *other_files_hash(const struct checkout *checkout, const struct reach_file *reach)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < checkout->files.count; i++) {
        const struct checkout_file *file = &checkout->files.items[i];
        if (map_get(&reach->paths, file->path) != NOT_FOUND)
            continue;
        enum concern concern = other_file_concern(checkout, reach, file->path);
        const char *content = concern == CONCERN_NONE || concern == CONCERN_TEST_FILE ? NULL
                              : file->commit                                          ? file->commit
                              : concern != CONCERN_PRESENCE ? checkout_hash(checkout, file->path)
                              : project_has(checkout->project, file->path) ? ""
                                                                           : NULL;
        if (content)
            hash = hash_text(content, hash_text(file->path, hash));
    }
    return reach_hash(checkout->arena, hash);
}

bool runner_shares_process(const char *runner)
{
    return !text_in_list("jest|vitest|node", '|', runner ? runner : "");
}
