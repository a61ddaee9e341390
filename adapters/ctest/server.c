/* The fork server. The linker puts it before main (--wrap=main). With KILLRATE_SERVE set it greets
 * killrate on descriptor 3, then calls main in a new fork for each request. Its other side is
 * src/compiled/servers.c. */
#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SETTING "KILLRATE_SERVE"

enum { CHANNEL = 3, GLANCE_NS = 4000000, MAX_ARGUMENTS = 1024 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
int __real_main(int argc, char **argv, char **env);
int __wrap_main(int argc, char **argv, char **env);
/* NOLINTEND(bugprone-reserved-identifier) */
extern char **environ; /* NOLINT(readability-redundant-declaration) */

struct request {
    double cpu_ms, wall_ms;
    char arguments[65536]; /* each ends with a NUL */
};

struct reply {
    int status, timed_out;
    double wall_ms, cpu_ms;
};

static double read_ms(clockid_t clock)
{
    struct timespec now = { 0, 0 };
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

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

static struct reply await_child(pid_t child, const struct request *request, const sigset_t *ends)
{
    struct reply reply = { 0, 0, 0, 0 };
    double began_ms = read_ms(CLOCK_MONOTONIC);
    clockid_t cpu;
    int has_clock = clock_getcpuclockid(child, &cpu) == 0;
    while (!reply.timed_out) {
        /* It stays a zombie, so that its id still names its group. */
        siginfo_t info = { 0 };
        if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid)
            break;
        reply.wall_ms = read_ms(CLOCK_MONOTONIC) - began_ms;
        reply.cpu_ms = has_clock ? read_ms(cpu) : 0;
        reply.timed_out = reply.wall_ms > request->wall_ms || reply.cpu_ms > request->cpu_ms;
        if (!reply.timed_out)
            sigtimedwait(ends, NULL, &(struct timespec){ 0, GLANCE_NS });
    }
    reply.wall_ms = read_ms(CLOCK_MONOTONIC) - began_ms;
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, &reply.status, 0);
    return reply;
}

static int run_main(struct request *request, size_t size, const char *folder)
{
    static char *argv[MAX_ARGUMENTS + 1];
    int argc = 0;
    for (char *at = request->arguments; at < (char *)request + size; at += strlen(at) + 1)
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
    static struct request request;
    static char folder[4096];
    if (!getenv(SETTING))
        return __real_main(argc, argv, env);
    unsetenv(SETTING);
    sigset_t ends, before;
    sigemptyset(&ends);
    sigaddset(&ends, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ends, &before);
    int ready = can_fork() && getcwd(folder, sizeof folder) && send(CHANNEL, "+", 1, 0) == 1;
    for (ssize_t size; ready && (size = recv(CHANNEL, &request, sizeof request - 1, 0)) > 0;) {
        pid_t child = fork();
        if (child == 0) {
            sigprocmask(SIG_SETMASK, &before, NULL);
            return run_main(&request, (size_t)size, folder);
        }
        if (child < 0)
            break;
        struct reply reply = await_child(child, &request, &ends);
        ready = send(CHANNEL, &reply, sizeof reply, 0) == sizeof reply;
    }
    _exit(EXIT_SUCCESS);
}
