#include "draft/needed_paths.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/git.h"
#include "base/process.h"
#include "runners/python/interpreter.h"

/* Prints the interpreter, the folder of each link on the way to it, and where it imports from. */
static const char probe[] = "import sys; del sys.path[0]; import os\n"
                            "path = sys.executable; print(path)\n"
                            "while os.path.islink(path):\n"
                            "    path = os.path.join(os.path.dirname(path), os.readlink(path))\n"
                            "    print(os.path.dirname(path))\n"
                            "print(sys.prefix, sys.base_prefix, *sys.path, sep='\\n')";

bool needed_paths_add(struct arena *arena, const struct project *project, struct settings *settings,
                      struct strings *paths, struct error *err)
{
    struct suite suite = { .arena = arena, .project = project, .settings = settings };
    const char *python;
    if (!python_find(&suite, project->bench ? NULL : "pytest", &python, err))
        return false;
    struct launch launch = { .folder = project->root, .keep_stdout = true, .timeout_ms = 60e3 };
    struct process_result result;
    strings_add(arena, &launch.argv, python, "-B", "-c", probe, NULL);
    if (!process_check(arena, &launch, arena_printf(arena, "'%s'", python), &result, err))
        return false;
    struct strings lines = text_split(arena, result.out.data, '\n');
    strings_extend(arena, paths, lines);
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
    return setting_assign(arena, setting, lines.items[0], project->root, err);
}
