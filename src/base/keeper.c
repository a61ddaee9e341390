#include "base/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_from(int first)
{
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
    for (int fd = first; fd < 4096; fd++)
        close(fd);
}

/* Makes `fds` the descriptors 0, 1, ... and closes every other. */
static void arrange_fds(int *fds, int count)
{
    for (int i = 0; i < count; i++)
        fds[i] = fcntl(fds[i], F_DUPFD, count);
    for (int i = 0; i < count; i++)
        dup2(fds[i], i);
    close_from(count);
}

static _Noreturn void become_child(const struct keeper_plan *plan, int lifeline)
{
    sigset_t none;
    sigemptyset(&none);
    const int handled[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        signal(handled[i], SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!plan->foreground) {
        setpgid(0, 0);
        setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    }
    /* Not RLIMIT_AS: runtimes reserve far more address space than they use. */
    rlim_t bytes = (rlim_t)plan->memory_mb << 20;
    if (bytes)
        setrlimit(RLIMIT_DATA, &(struct rlimit){ bytes, bytes });
    if (!plan->folder || chdir(plan->folder) == 0)
        execve(plan->program, plan->argv, plan->env);
    struct keeper_report report = { .start_errno = errno };
    send(lifeline, &report, sizeof report, MSG_NOSIGNAL);
    _exit(127);
}

/* False if the kernel does not list children. */
static bool kill_children(void)
{
    int fd = open("/proc/thread-self/children", O_RDONLY);
    if (fd < 0)
        return false;
    char text[4096];
    ssize_t size = read(fd, text, sizeof text);
    close(fd);
    pid_t pid = 0;
    for (ssize_t i = 0; i < size; i++) {
        if (text[i] >= '0' && text[i] <= '9') {
            pid = pid * 10 + (text[i] - '0');
        } else if (pid) {
            kill(pid, SIGKILL);
            pid = 0;
        }
    }
    return true;
}

/* Whether the child has ended. It stays a zombie, so that its id still names its group. */
static bool child_ended(pid_t child)
{
    for (;;) {
        siginfo_t info = { 0 };
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child)
            return true;
        if (!info.si_pid)
            return false;
        waitpid(info.si_pid, NULL, 0);
    }
}

static void wait_for_end(pid_t child, int lifeline)
{
    sigset_t ends;
    sigemptyset(&ends);
    sigaddset(&ends, SIGCHLD);
    struct pollfd watches[] = { { lifeline, POLLIN, 0 }, { signalfd(-1, &ends, 0), POLLIN, 0 } };
    while (!watches[0].revents && !child_ended(child)) {
        struct signalfd_siginfo taken;
        poll(watches, COUNT_OF(watches), watches[1].fd < 0 ? 20 : -1);
        if (watches[1].revents && read(watches[1].fd, &taken, sizeof taken) < 0)
            return;
    }
}

_Noreturn void keeper_run(const struct keeper_plan *plan)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    /* Its own session and name, so that killing killrate by group or name leaves it to clean up. */
    if (!plan->foreground)
        setsid();
    prctl(PR_SET_NAME, "kr-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    int fds[COUNT_OF(plan->fds) + 1], lifeline = (int)plan->fd_count;
    for (int i = 0; i < lifeline; i++)
        fds[i] = plan->fds[i];
    fds[lifeline] = plan->lifeline;
    arrange_fds(fds, lifeline + 1);
    fcntl(lifeline, F_SETFD, FD_CLOEXEC);

    struct keeper_report report = { 0 };
    pid_t child = fork();
    if (child == 0)
        become_child(plan, lifeline);
    if (child < 0) {
        report.start_errno = errno;
    } else {
        for (int fd = 0; fd < lifeline; fd++)
            close(fd);
        wait_for_end(child, lifeline);
        kill(-child, SIGKILL);
        kill(child, SIGKILL);
        waitpid(child, &report.status, 0);
        while (kill_children() && waitpid(-1, NULL, 0) > 0)
            continue;
    }
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    report.cpu_ms = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
                    (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
    report.peak_mb = (size_t)usage.ru_maxrss >> 10;
    send(lifeline, &report, sizeof report, MSG_NOSIGNAL);
    _exit(0);
}
