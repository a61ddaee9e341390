#include "draft/needed_paths.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/git.h"

bool needed_paths_add(struct arena *arena, const struct runner *runner,
                      const struct project *project, struct settings *settings,
                      struct strings *paths, struct error *err)
{
    struct suite suite = { .arena = arena, .project = project, .settings = settings };
    struct strings tools;
    if (!runner->list_tools(&suite, &tools, err))
        return false;
    strings_extend(arena, paths, tools);
    strings_add(arena, paths, project->top, NULL);
    if (getenv("LD_LIBRARY_PATH"))
        strings_extend(arena, paths, text_split(arena, getenv("LD_LIBRARY_PATH"), ':'));
    struct bytes git;
    if (project->in_git && git_run(arena, project->top, &git, &(struct error){ 0 }, "rev-parse",
                                   "--git-common-dir", NULL))
        LIST_PUSH(arena, paths,
                  path_join(arena, project->top, text_trim(arena_strdup(arena, git.data))));
    struct setting *setting = settings_find(settings, "python");
    setting->values = (struct strings){ 0 };
    return setting_assign(arena, setting, tools.items[0], project->root, err);
}
