#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static int signal_pipe[2] = { -1, -1 };

static void on_signal(int number)
{
    int saved = errno;
    ssize_t written = write(signal_pipe[1], number == SIGALRM ? "t" : "!", 1);
    (void)written;
    errno = saved;
}

void interrupt_watch(void)
{
    if (signal_pipe[0] >= 0 || pipe2(signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART }, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);
}

int interrupt_fd(void)
{
    return signal_pipe[0];
}

bool interrupt_check(struct error *err)
{
    struct pollfd watch = { .fd = signal_pipe[0], .events = POLLIN };
    return poll(&watch, 1, 0) <= 0 || FAIL(err, ERROR_INTERRUPTED, "interrupted");
}

void interrupt_after(double ms)
{
    long long us = (long long)(ms * 1e3);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { us / 1000000, us % 1000000 } }, NULL);
}

bool interrupt_take(void)
{
    bool signaled = false;
    for (char mark; read(signal_pipe[0], &mark, 1) == 1;)
        signaled |= mark == '!';
    return signaled;
}
