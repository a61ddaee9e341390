#include "workspace/ignored_files.h"

#include "base/file.h"
#include "base/git.h"
#include "base/walk.h"

enum { MB = 1000 * 1000, MUCH_MB = 100 };

static bool is_copied(struct arena *arena, const char *top, const char *path)
{
    for (path = path_folder(arena, path); *path; path = path_folder(arena, path))
        if (project_folder_role(path_join(arena, top, path)) != FOLDER_OWN)
            return false;
    return true;
}

static long long copied_bytes(const char *path)
{
    long long bytes = 0;
    for (struct walk walk = { .top = path }; walk_next(&walk);)
        if (S_ISREG(walk.info->st_mode))
            bytes += walk.info->st_size;
        else if (S_ISDIR(walk.info->st_mode) && project_folder_role(walk.path) != FOLDER_OWN)
            walk_skip(&walk);
    return bytes;
}

void ignored_files_warn(const struct project *project, struct progress *progress)
{
    struct arena *arena = arena_new();
    struct bytes answer;
    struct strings paths = { 0 };
    if (project->in_git &&
        git_run(arena, project->top, &answer, &(struct error){ 0 }, "ls-files", "-z", "--others",
                "--ignored", "--exclude-standard", "--directory", NULL))
        paths = git_split(arena, answer);
    long long total = 0, most = 0;
    const char *largest = "", *folder = NULL;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = path_normalize(arena, paths.items[i]);
        /* Git also lists what is in a folder that holds nothing but ignored files. */
        if ((folder && path_below(folder, path)) || !is_copied(arena, project->top, path))
            continue;
        long long bytes = copied_bytes(path_join(arena, project->top, path));
        folder = path;
        total += bytes;
        largest = bytes > most ? paths.items[i] : largest;
        most = bytes > most ? bytes : most;
    }
    if (total / MB >= MUCH_MB)
        progress_warn(progress,
                      "%lld MB that git ignores are copied once, and again for each worker; '%s' "
                      "has %lld MB of them. To leave out a folder that the tests do not need, put "
                      "an empty file named CACHEDIR.TAG in it",
                      total / MB, largest, most / MB);
    arena_free(arena);
}
