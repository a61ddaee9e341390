#include "draft/sandbox.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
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
    { .name = "keep-path",
      .kind = OPTION_PATH,
      .repeats = true,
      .value = "PATH",
      .help = "let the calibration read this part of your home folder" },
    { 0 },
};

/* A config file comes with the repository, so it cannot lift the sandbox. */
static bool is_lifted(const struct settings *settings)
{
    return settings_flag(settings, "no-sandbox") &&
           settings_find(settings, "no-sandbox")->on_command_line;
}

/* Empties a home folder, but for those of the paths that are in it. A path that holds the whole
 * folder is passed over. */
static void hide_home(struct arena *arena, const char *home, struct strings paths,
                      struct strings *argv)
{
    const char *real = home && *home == '/' ? path_real(arena, home) : NULL;
    if (!real || text_equal(real, "/") || !file_is_folder(real))
        return;
    struct strings inside = { 0 };
    for (size_t i = 0; i < paths.count; i++) {
        const char *target = *paths.items[i] == '/' ? path_real(arena, paths.items[i]) : NULL;
        const char *names[] = { path_normalize(arena, paths.items[i]), target };
        for (size_t k = 0; k < COUNT_OF(names) && target && !path_below(target, real); k++) {
            const char *rest = path_below(real, names[k]);
            rest = rest ? rest : path_below(home, names[k]);
            if (rest)
                LIST_PUSH(arena, &inside, path_join(arena, real, rest));
        }
    }
    strings_sort(&inside);
    strings_add(arena, argv, "--tmpfs", real, NULL);
    for (size_t i = 0; i < inside.count; i++) {
        size_t above = 0;
        while (!path_below(inside.items[above], inside.items[i]))
            above++;
        if (above == i)
            strings_add(arena, argv, "--ro-bind", inside.items[i], inside.items[i], NULL);
    }
}

static void hide_homes(struct arena *arena, const struct settings *settings, struct strings needed,
                       struct strings *argv)
{
    struct strings paths = { 0 };
    strings_extend(arena, &paths, needed);
    if (settings_find(settings, "keep-path")->on_command_line)
        strings_extend(arena, &paths, settings_list(settings, "keep-path"));
    const struct passwd *user = getpwuid(getuid());
    struct strings homes = { 0 };
    strings_add(arena, &homes, user ? user->pw_dir : NULL, NULL);
    strings_add(arena, &homes, getenv("HOME"), NULL);
    strings_sort(&homes); /* one that holds the other comes first */
    for (size_t i = 0; i < homes.count; i++)
        hide_home(arena, homes.items[i], paths, argv);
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
                             struct strings readable, const char *writable)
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
    hide_homes(arena, settings, readable, &launch.argv);
    hide_sockets(arena, &launch.argv);
    if (writable)
        strings_add(arena, &launch.argv, "--bind", writable, writable, NULL);
    LIST_PUSH(arena, &launch.argv, "--");
    return launch;
}

bool sandbox_check(struct arena *arena, const char *top, const struct settings *settings,
                   struct error *err)
{
    if (is_lifted(settings))
        return true;
    if (getenv("HOME") && text_equal(path_real(arena, getenv("HOME")), top)) {
        error_set(err, ERROR_INPUT, "the project is your home folder, which the sandbox hides");
        return FAIL_HINT(err, "clone the project into a folder of its own");
    }
    struct launch launch = sandbox_launch(arena, settings, (struct strings){ 0 }, NULL);
    struct process_result result;
    launch.folder = "/";
    strings_add(arena, &launch.argv, "/bin/sh", "-c", ":", NULL);
    if (process_check(arena, &launch, "'bwrap'", &result, err))
        return true;
    if (err->kind == ERROR_INTERRUPTED)
        return false;
    error_wrap(err, "candidates run only in a bubblewrap sandbox");
    return FAIL_HINT(err, "install bubblewrap and allow it user namespaces; or, in a machine that "
                          "you can afford to lose, give --no-sandbox on the command line");
}
