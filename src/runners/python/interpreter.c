#include "runners/python/interpreter.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "runners/python/installed.h"

const struct option python_options[] = {
    { .name = "python",
      .kind = OPTION_TEXT,
      .value = "PROGRAM",
      .help = "the tests' interpreter (default: the active or local environment's)" },
    { 0 },
};

/* Prints whether it is new enough, whether it has the package, its version and its import path. */
static const char probe[] = "import sys, importlib.util as u; del sys.path[0]; "
                            "print(sys.version_info >= (3, 8), bool(u.find_spec(sys.argv[1])), "
                            "sys.version, *sys.path, sep='\\n')";

static void add_environment(struct arena *arena, const char *folder, struct strings *programs)
{
    const char *program = folder && *folder ? path_join(arena, folder, "bin/python") : NULL;
    if (program && file_exists(program) && !strings_contain(*programs, program))
        LIST_PUSH(arena, programs, program);
}

static struct strings candidates(struct arena *arena, const struct project *project)
{
    struct strings programs = { 0 }, names;
    struct error ignored;
    add_environment(arena, getenv("VIRTUAL_ENV"), &programs);
    for (const char *folder = project->root;; folder = path_folder(arena, folder)) {
        add_environment(arena, path_join(arena, folder, ".venv"), &programs);
        folder_list(arena, folder, &names, &ignored);
        for (size_t i = 0; i < names.count; i++) {
            const char *path = path_join(arena, folder, names.items[i]);
            if (file_exists(path_join(arena, path, "pyvenv.cfg")))
                add_environment(arena, path, &programs);
        }
        if (text_equal(folder, project->top))
            break;
    }
    if (programs.count) /* any other would lack the project's dependencies */
        return programs;
    const char *pytest = path_find_program(arena, "pytest");
    add_environment(arena, pytest ? path_folder(arena, path_folder(arena, pytest)) : NULL,
                    &programs);
    add_environment(arena, getenv("CONDA_PREFIX"), &programs);
    strings_add(arena, &programs, path_find_program(arena, "python3"), NULL);
    strings_add(arena, &programs, path_find_program(arena, "python"), NULL);
    return programs;
}

/* Links are not resolved: an environment's python is one, and its place is what counts. */
static const char *named_program(struct arena *arena, const struct suite *suite)
{
    const char *name = settings_text(suite->settings, "python");
    if (!strchr(name, '/') && path_find_program(arena, name))
        return path_find_program(arena, name);
    bool typed = settings_find(suite->settings, "python")->on_command_line;
    const char *path = path_join(arena, typed ? suite->project->start : suite->project->root, name);
    return file_is_folder(path) ? path_join(arena, path, "bin/python") : path;
}

bool python_find(struct suite *suite, const char *package, const char **program, struct error *err)
{
    struct arena *arena = suite->arena;
    struct strings programs = { 0 };
    if (settings_given(suite->settings, "python"))
        LIST_PUSH(arena, &programs, named_program(arena, suite));
    else
        programs = candidates(arena, suite->project);
    error_set(err, ERROR_INPUT, "found no Python");
    error_hint(err, "install Python 3.8 or newer, or name it with --python");
    for (size_t i = 0; i < programs.count; i++) {
        struct launch launch = { .folder = suite->project->root,
                                 .keep_stdout = true,
                                 .timeout_ms = 60e3 };
        struct process_result result;
        struct error problem;
        strings_add(arena, &launch.argv, programs.items[i], "-B", "-c", probe,
                    package ? package : "os", NULL);
        bool ran = process_check(arena, &launch, arena_printf(arena, "'%s'", programs.items[i]),
                                 &result, &problem);
        struct strings answer = text_split(arena, result.out.data, '\n');
        if (ran && (answer.count < 3 || !text_equal(answer.items[0], "True"))) {
            error_set(&problem, ERROR_INPUT, "'%s' is not Python 3.8 or newer", programs.items[i]);
            error_hint(&problem, "name another with --python");
        } else if (ran && !text_equal(answer.items[1], "True")) {
            error_set(&problem, ERROR_INPUT, "%s is not installed for '%s'", package,
                      programs.items[i]);
            error_hint(&problem,
                       "run '%s -m pip install %s', activate the project's "
                       "environment, or name its interpreter with --python",
                       programs.items[i], package);
        } else if (ran) {
            *program = programs.items[i];
            struct strings folders = { answer.items + 3, answer.count - 3, 0 };
            suite->environment =
                suite->matrix ? installed_hash(arena, suite->project, answer.items[2], folders) : 0;
            return true;
        }
        if (!i || problem.kind == ERROR_INTERRUPTED)
            *err = problem;
    }
    return false;
}
