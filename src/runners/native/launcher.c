#include "runners/native/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

#define SETTING "KILLRATE_LAUNCHER"

enum { CHANNEL = PROCESS_FIRST_FD, REQUEST_BYTES = 1 << 20 };
/* The arguments follow these, and then the changes to the environment. */
enum { WORD_MEMORY_MB, WORD_FOLDER, WORD_PROGRAM, WORD_ARGUMENT_COUNT, WORD_ARGUMENTS };

struct launch launcher_launch(struct arena *arena)
{
    struct launch launch = { 0 };
    LIST_PUSH(arena, &launch.argv, "/proc/self/exe");
    LIST_PUSH(arena, &launch.env, SETTING "=1");
    return launch;
}

struct strings launcher_request(struct arena *arena, const struct launch *launch)
{
    const char *name = *launch->argv.items;
    const char *program = strchr(name, '/') ? name : path_find_program(arena, name);
    struct strings words = { 0 };
    strings_add(arena, &words, arena_printf(arena, "%zu", launch->memory_mb), launch->folder,
                program ? program : name, arena_printf(arena, "%zu", launch->argv.count), NULL);
    strings_extend(arena, &words, launch->argv);
    strings_extend(arena, &words, launch->env);
    return words;
}

static void change_environment(struct strings ours, struct strings changes)
{
    clearenv();
    for (size_t i = 0; i < ours.count; i++)
        putenv((char *)ours.items[i]);
    for (size_t i = 0; i < changes.count; i++)
        if (strchr(changes.items[i], '='))
            putenv((char *)changes.items[i]);
        else
            unsetenv(changes.items[i]);
}

/* -1 if it cannot be started. */
static pid_t start(const char *const *words, char *const *argv)
{
    rlim_t bytes = (rlim_t)strtoul(words[WORD_MEMORY_MB], NULL, 10) << 20;
    const struct rlimit cap = { bytes, bytes };
    volatile bool failed = false;
    /* posix_spawn cannot set a limit. The child makes nothing but system calls. */
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child == 0) {
        setpgid(0, 0);
        dup2(STDOUT_FILENO, STDERR_FILENO);
        if (cap.rlim_cur)
            setrlimit(RLIMIT_DATA, &cap);
        if (chdir(words[WORD_FOLDER]) == 0)
            execv(words[WORD_PROGRAM], argv);
        failed = true;
        _exit(EXIT_FAILURE);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    return failed ? -1 : child;
}

static bool answer(struct arena *arena, struct strings ours, struct bytes request)
{
    struct strings words = { 0 }, argv = { 0 };
    for (const char *at = request.data; at < request.data + request.size; at += strlen(at) + 1)
        LIST_PUSH(arena, &words, at);
    if (words.count <= WORD_ARGUMENTS)
        return false;
    size_t count = strtoul(words.items[WORD_ARGUMENT_COUNT], NULL, 10);
    size_t first_change = WORD_ARGUMENTS + count;
    strings_extend(arena, &argv, (struct strings){ words.items + WORD_ARGUMENTS, count, 0 });
    LIST_PUSH(arena, &argv, NULL);
    change_environment(
        ours, (struct strings){ words.items + first_change, words.count - first_change, 0 });
    pid_t child = start(words.items, (char *const *)argv.items);
    if (child < 0 || send(CHANNEL, &child, sizeof child, 0) != sizeof child)
        return false;
    /* It stays a zombie, so that its id still names its group. */
    siginfo_t info;
    while (waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    int status = 0;
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    return send(CHANNEL, &status, sizeof status, 0) == sizeof status;
}

/* A constructor, so that it works in every program that holds the runners. */
__attribute__((constructor)) static void serve_if_asked(void)
{
    if (!getenv(SETTING))
        return;
    unsetenv(SETTING);
    prctl(PR_SET_NAME, "kr-launcher");
    fcntl(CHANNEL, F_SETFD, FD_CLOEXEC);
    struct arena *lasting = arena_new(), *arena = arena_new();
    struct strings ours = { 0 };
    for (char **entry = environ; *entry; entry++)
        LIST_PUSH(lasting, &ours, *entry);
    char *request = arena_alloc(lasting, 1, REQUEST_BYTES);
    bool ready = send(CHANNEL, "+", 1, 0) == 1;
    for (ssize_t size; ready && (size = recv(CHANNEL, request, REQUEST_BYTES, 0)) > 0;) {
        ready = answer(arena, ours, (struct bytes){ request, (size_t)size });
        arena_reset(arena);
    }
    _exit(EXIT_SUCCESS);
}
