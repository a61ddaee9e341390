#include "runners/python/interpreter.h"
#include "runners/python/jobs.h"

/* Prints the interpreter, the folder of each link on the way to it, and where it imports from. */
static const char probe[] = "import sys; del sys.path[0]; import os\n"
                            "path = sys.executable; print(path)\n"
                            "while os.path.islink(path):\n"
                            "    path = os.path.join(os.path.dirname(path), os.readlink(path))\n"
                            "    print(os.path.dirname(path))\n"
                            "print(sys.prefix, sys.base_prefix, *sys.path, sep='\\n')";

bool python_list_tools(struct suite *suite, struct strings *paths, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *python;
    if (!python_find(suite, suite->project->bench ? NULL : "pytest", &python, err))
        return false;
    struct launch launch = { .folder = suite->project->root,
                             .keep_stdout = true,
                             .timeout_ms = 60e3 };
    struct process_result result;
    strings_add(arena, &launch.argv, python, "-B", "-c", probe, NULL);
    if (!process_check(arena, &launch, arena_printf(arena, "'%s'", python), &result, err))
        return false;
    *paths = text_split(arena, result.out.data, '\n');
    return true;
}
