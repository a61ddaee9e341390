#include "draft/sandbox.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define KEPT_VARIABLES                                                                             \
    "PATH|HOME|LANG|LC_ALL|LC_CTYPE|TZ|LD_LIBRARY_PATH|VIRTUAL_ENV|CONDA_PREFIX|PYENV_ROOT|"       \
    "PYENV_VERSION|PYTHONPATH|PYTHONHOME|PYTHONUSERBASE|PYTHONNOUSERSITE|PYTHONUTF8|"              \
    "PYTHONWARNINGS|PYTEST_ADDOPTS|PYTEST_PLUGINS|PYTEST_DISABLE_PLUGIN_AUTOLOAD"

const struct option sandbox_options[] = {
    { .name = "no-sandbox",
      .help = "run candidates with your rights, where bubblewrap cannot work" },
    { .name = "keep-env",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "NAME",
      .help = "let the calibration see this environment variable" },
    { 0 },
};

/* A config file comes with the repository, so it cannot lift the sandbox. */
static bool is_lifted(const struct settings *settings)
{
    return settings_flag(settings, "no-sandbox") &&
           settings_find(settings, "no-sandbox")->on_command_line;
}

/* A socket in the file system is a way out that neither a read-only mount nor a network of its own
 * closes. Most are in /run; the kernel lists the rest. */
static void hide_sockets(struct arena *arena, struct strings *argv)
{
    if (file_is_folder("/run"))
        strings_add(arena, argv, "--tmpfs", "/run", NULL);
    FILE *list = fopen("/proc/net/unix", "re");
    struct strings paths = { 0 };
    for (char line[512]; list && fgets(line, sizeof line, list);) {
        char *name = strstr(line, " /");
        const char *path = name ? path_real(arena, text_trim(name)) : NULL;
        struct stat info;
        if (path && !path_below("/run", path) && !path_below("/dev", path) &&
            stat(path, &info) == 0 && S_ISSOCK(info.st_mode))
            LIST_PUSH(arena, &paths, path);
    }
    if (list)
        fclose(list);
    strings_sort(&paths);
    for (size_t i = 0; i < paths.count; i++)
        strings_add(arena, argv, "--ro-bind", "/dev/null", paths.items[i], NULL);
}

struct launch sandbox_launch(struct arena *arena, const struct settings *settings,
                             const char *writable)
{
    struct launch launch = { 0 };
    for (char **entry = environ; *entry; entry++) {
        const char *name = arena_copy(arena, *entry, strcspn(*entry, "="));
        if (!text_in_list(KEPT_VARIABLES, '|', name) &&
            !strings_contain(settings_list(settings, "keep-env"), name))
            LIST_PUSH(arena, &launch.env, name);
    }
    if (is_lifted(settings))
        return launch;
    strings_add(arena, &launch.argv, "bwrap", "--unshare-all", "--die-with-parent", "--new-session",
                "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
                NULL);
    hide_sockets(arena, &launch.argv);
    if (writable)
        strings_add(arena, &launch.argv, "--bind", writable, writable, NULL);
    LIST_PUSH(arena, &launch.argv, "--");
    return launch;
}

bool sandbox_check(struct arena *arena, const struct settings *settings, struct error *err)
{
    if (is_lifted(settings))
        return true;
    struct launch launch = sandbox_launch(arena, settings, NULL);
    struct process_result result;
    strings_add(arena, &launch.argv, "/bin/sh", "-c", ":", NULL);
    if (process_check(arena, &launch, "'bwrap'", &result, err))
        return true;
    if (err->kind == ERROR_INTERRUPTED)
        return false;
    error_wrap(err, "candidates run only in a bubblewrap sandbox");
    return FAIL_HINT(err, "install bubblewrap and allow it user namespaces; or, in a machine that "
                          "you can afford to lose, give --no-sandbox on the command line");
}
