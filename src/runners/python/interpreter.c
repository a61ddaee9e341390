#include "runners/python/interpreter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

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

/* A line of the RECORD is "path,hash,size", and the hash may be absent. Scripts and the files of an
 * editable install hold absolute paths, so they do not count. */
static uint64_t hash_installed_record(struct arena *arena, const char *folder)
{
    struct bytes record;
    uint64_t sum = 0;
    if (!file_read(arena, path_join(arena, folder, "RECORD"), &record, &(struct error){ 0 }))
        return 0;
    for (const char *line = record.data; *line; line += strspn(line, "\r\n")) {
        const char *entry = arena_copy(arena, line, strcspn(line, "\r\n"));
        line += strlen(entry);
        if (*entry == '.' || strstr(entry, ".dist-info/") || strstr(entry, ".pth,") ||
            strstr(entry, ".pyc,") || text_starts_with(entry, "__editable__"))
            continue;
        const char *empty = strstr(entry, ",,");
        uint64_t content =
            empty
                ? file_hash(arena_printf(arena, "%s/../%.*s", folder, (int)(empty - entry), entry))
                : 0;
        sum += hash_text(entry, content);
    }
    return sum;
}

static uint64_t hash_installed(struct arena *arena, const struct project *project,
                               struct strings answer)
{
    uint64_t hash = hash_text(answer.items[2], 1);
    for (size_t i = 3; i < answer.count; i++) {
        const char *folder = answer.items[i];
        struct strings names;
        struct error ignored;
        if (path_below(project->top, folder) && !strstr(folder, "-packages"))
            continue;
        folder_list(arena, folder, &names, &ignored);
        for (size_t k = 0; k < names.count; k++) {
            struct stat info = { 0 };
            if (text_equal(names.items[k], "__pycache__"))
                continue;
            stat(path_join(arena, folder, names.items[k]), &info);
            /* It has the hash of each file, which a version alone does not settle. */
            if (text_ends_with(names.items[k], ".dist-info"))
                hash += hash_installed_record(arena, path_join(arena, folder, names.items[k]));
            hash = hash_text(names.items[k], hash + (S_ISREG(info.st_mode) ? info.st_size : 0));
        }
    }
    return hash;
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
            suite->environment = suite->matrix ? hash_installed(arena, suite->project, answer) : 0;
            return true;
        }
        if (!i || problem.kind == ERROR_INTERRUPTED)
            *err = problem;
    }
    return false;
}
