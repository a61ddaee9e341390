/* The fork server. The linker puts it before main (--wrap=main). With KILLRATE_SERVE set it greets
 * killrate on descriptor 3, then calls main in a new fork for each request, which holds the
 * arguments with a NUL after each. It answers with the fork's id, and later with its status. Its
 * other side is src/runners/native/servers.c. */
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SETTING "KILLRATE_SERVE"

enum { CHANNEL = 3, REQUEST_BYTES = 65536, MAX_ARGUMENTS = 1024 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
int __real_main(int argc, char **argv, char **env);
int __wrap_main(int argc, char **argv, char **env);
/* NOLINTEND(bugprone-reserved-identifier) */
extern char **environ; /* NOLINT(readability-redundant-declaration) */

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += *entry->d_name != '.';
    if (folder)
        closedir(folder);
    return count;
}

/* A fork lacks the threads that initializers started, and shares the files that they opened. */
static int can_fork(void)
{
    return count_entries("/proc/self/task") == 1 && count_entries("/proc/self/fd") == CHANNEL + 2;
}

static int await_child(pid_t child)
{
    /* It stays a zombie, so that its id still names its group. */
    siginfo_t info;
    while (waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    int status = 0;
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    return status;
}

static int run_main(char *request, size_t size, const char *folder)
{
    static char *argv[MAX_ARGUMENTS + 1];
    int argc = 0;
    for (char *at = request; at < request + size; at += strlen(at) + 1)
        if (argc < MAX_ARGUMENTS)
            argv[argc++] = at;
    close(CHANNEL);
    setpgid(0, 0);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    /* The folder may have been made anew since the server started. */
    return chdir(folder) == 0 ? __real_main(argc, argv, environ) : EXIT_FAILURE;
}

int __wrap_main(int argc, char **argv, char **env) /* NOLINT(bugprone-reserved-identifier) */
{
    static char request[REQUEST_BYTES];
    static char folder[4096];
    if (!getenv(SETTING))
        return __real_main(argc, argv, env);
    unsetenv(SETTING);
    sigset_t ends, before;
    sigemptyset(&ends);
    sigaddset(&ends, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ends, &before);
    int ready = can_fork() && getcwd(folder, sizeof folder) && send(CHANNEL, "+", 1, 0) == 1;
    for (ssize_t size; ready && (size = recv(CHANNEL, request, sizeof request - 1, 0)) > 0;) {
        pid_t child = fork();
        if (child == 0) {
            sigprocmask(SIG_SETMASK, &before, NULL);
            return run_main(request, (size_t)size, folder);
        }
        if (child < 0)
            break;
        ready = send(CHANNEL, &child, sizeof child, 0) == sizeof child;
        int status = await_child(child);
        ready = ready && send(CHANNEL, &status, sizeof status, 0) == sizeof status;
    }
    _exit(EXIT_SUCCESS);
}
