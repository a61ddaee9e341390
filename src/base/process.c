#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/keeper.h"

enum { TAIL_BYTES = 16384, ORPHAN_TRIES = 2000 };

struct process {
    struct launch launch;
    pid_t keeper;
    int lifeline, streams[2]; /* stdout, stderr; -1 once closed */
    bool ended, refused;
    struct keeper_report report;
    struct buffer tail, out;
    double began_ms;
};

static bool same_variable(const char *a, const char *b)
{
    size_t size = strcspn(a, "=");
    return size == strcspn(b, "=") && strncmp(a, b, size) == 0;
}

static char *const *environment_with(struct arena *arena, struct strings changes)
{
    struct strings all = { 0 }, kept = { 0 };
    for (char **entry = environ; *entry; entry++)
        LIST_PUSH(arena, &all, *entry);
    size_t ours = all.count;
    strings_extend(arena, &all, changes);
    for (size_t i = 0; i < all.count; i++) {
        bool stays = strchr(all.items[i], '=') != NULL;
        for (size_t later = i < ours ? ours : i + 1; stays && later < all.count; later++)
            stays = !same_variable(all.items[i], all.items[later]);
        if (stays)
            LIST_PUSH(arena, &kept, all.items[i]);
    }
    LIST_PUSH(arena, &kept, NULL);
    return (char *const *)kept.items;
}

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Opens our ends and the child's. */
static bool connect_plan(struct process *process, struct keeper_plan *plan)
{
    const struct launch *launch = &process->launch;
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return false;
    process->lifeline = pair[0];
    plan->lifeline = pair[1];
    plan->fds[0] = launch->foreground
                       ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, PROCESS_FIRST_FD)
                       : open(launch->input ? launch->input : "/dev/null", O_RDONLY | O_CLOEXEC);
    if (plan->fds[0] < 0 && !launch->foreground)
        return false;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        if (launch->foreground && (fd == STDERR_FILENO || !launch->on_stdout)) {
            plan->fds[fd] = fcntl(fd, F_DUPFD_CLOEXEC, PROCESS_FIRST_FD);
            continue;
        }
        if (launch->joins_stderr && fd == STDERR_FILENO) {
            plan->fds[fd] = fcntl(plan->fds[STDOUT_FILENO], F_DUPFD_CLOEXEC, PROCESS_FIRST_FD);
            continue;
        }
        if (pipe2(pair, O_CLOEXEC) != 0)
            return false;
        fcntl(pair[0], F_SETFL, O_NONBLOCK);
        process->streams[fd - 1] = pair[0];
        plan->fds[fd] = pair[1];
    }
    return true;
}

static bool start_keeper(struct arena *arena, struct process *process, struct error *err)
{
    const struct launch *launch = &process->launch;
    const char *name = launch->argv.items[0];
    const char *program = strchr(name, '/') ? name : path_find_program(arena, name);
    const char *folder = launch->folder ? launch->folder : "";
    if (!program || !file_exists(path_join(arena, folder, program))) {
        error_set(err, ERROR_INPUT, "cannot find the program '%s'", name);
        return FAIL_HINT(err, "install it, or put its folder on PATH");
    }
    struct strings argv = { 0 };
    strings_extend(arena, &argv, launch->argv);
    LIST_PUSH(arena, &argv, NULL);
    struct keeper_plan plan = { .program = program,
                                .folder = launch->folder,
                                .argv = (char *const *)argv.items,
                                .env = environment_with(arena, launch->env),
                                .memory_mb = launch->memory_mb,
                                .foreground = launch->foreground,
                                .fds = { -1, -1, -1 },
                                .fd_count = PROCESS_FIRST_FD + launch->fd_count,
                                .lifeline = -1 };
    memcpy(plan.fds + PROCESS_FIRST_FD, launch->fds, sizeof launch->fds);
    process->keeper = connect_plan(process, &plan) ? fork() : -1;
    if (process->keeper == 0)
        keeper_run(&plan);
    bool ok = process->keeper > 0 || FAIL_SYSTEM(err, "cannot start '%s'", name);
    close_fd(&plan.lifeline);
    for (int fd = 0; fd < PROCESS_FIRST_FD; fd++)
        close_fd(&plan.fds[fd]);
    return ok;
}

bool process_open(const struct launch *launch, struct process **process, struct error *err)
{
    *process = memory_resize(NULL, sizeof **process);
    **process = (struct process){
        .launch = *launch, .lifeline = -1, .streams = { -1, -1 }, .began_ms = clock_ms()
    };
    struct arena *arena = arena_new();
    bool ok = interrupt_check(err) && start_keeper(arena, *process, err);
    arena_free(arena);
    if (!ok) {
        process_close(NULL, *process, NULL);
        *process = NULL;
    }
    return ok;
}

/* Takes one chunk of a stream. False if it has nothing now. */
static bool take_output(struct process *process, int stream)
{
    char chunk[65536];
    if (process->streams[stream] < 0)
        return false;
    ssize_t got = read(process->streams[stream], chunk, sizeof chunk);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        close_fd(&process->streams[stream]);
    if (got <= 0)
        return false;
    const struct launch *launch = &process->launch;
    size_t size = (size_t)got;
    if (stream == 0 && launch->on_stdout && !process->refused)
        process->refused = !launch->on_stdout(launch->context, chunk, size);
    if (stream == 0 && launch->keep_stdout) {
        process->refused |= process->out.size > FILE_LIMIT_BYTES;
        if (!process->refused)
            buffer_add(&process->out, chunk, size);
        return true;
    }
    for (size_t i = 0; i < size; i++)
        if (!chunk[i])
            chunk[i] = ' ';
    buffer_add(&process->tail, chunk, size);
    if (process->tail.size > (size_t)2 * TAIL_BYTES)
        buffer_drop(&process->tail, process->tail.size - TAIL_BYTES);
    return true;
}

/* The report comes once every descendant is gone, so the streams hold only what is left. */
static void take_report(struct process *process)
{
    ssize_t got;
    do
        got = recv(process->lifeline, &process->report, sizeof process->report, 0);
    while (got < 0 && errno == EINTR);
    if (got != sizeof process->report)
        process->report = (struct keeper_report){ .status = SIGKILL };
    process->ended = true;
    for (int stream = 0; stream < 2; stream++)
        for (int chunks = 0; chunks < 64 && take_output(process, stream); chunks++)
            continue;
}

bool process_wait(struct process *process, int fd, double timeout_ms, enum process_wake *wake,
                  struct error *err)
{
    double deadline_ms = clock_ms() + timeout_ms;
    for (*wake = WAKE_ENDED; !process->ended && !process->refused;) {
        struct pollfd watches[] = { { process->streams[0], POLLIN, 0 },
                                    { process->streams[1], POLLIN, 0 },
                                    { interrupt_fd(), POLLIN, 0 },
                                    { fd, POLLIN, 0 },
                                    { process->lifeline, POLLIN, 0 } };
        double left_ms = deadline_ms - clock_ms();
        int wait_ms = left_ms <= 0 ? 0 : left_ms > 1e6 ? 1000000 : (int)left_ms + 1;
        if (poll(watches, COUNT_OF(watches), timeout_ms < 0 ? -1 : wait_ms) < 0 && errno != EINTR)
            return FAIL_SYSTEM(err, "cannot wait for a child process");
        if (watches[2].revents)
            return interrupt_check(err);
        for (int stream = 0; stream < 2; stream++)
            if (watches[stream].revents)
                take_output(process, stream);
        if (watches[3].revents) {
            *wake = WAKE_READABLE;
            break;
        }
        if (watches[4].revents) {
            take_report(process);
        } else if (timeout_ms >= 0 && clock_ms() >= deadline_ms) {
            *wake = WAKE_TIMEOUT;
            break;
        }
    }
    if (!process->report.start_errno)
        return true;
    errno = process->report.start_errno;
    return FAIL_SYSTEM(err, "cannot start the program");
}

const char *process_output(struct process *process)
{
    take_output(process, 0);
    take_output(process, 1);
    return buffer_text(&process->tail);
}

/* Replaces the path in `text` with the start of that file; with nothing if it is gone. */
static void read_proc_file(char *text, size_t size)
{
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, text, size - 1);
    text[got > 0 ? got : 0] = '\0';
    close_fd(&fd);
}

/* The start of a file in /proc/PID/task/THREAD; empty if it cannot be read. */
static void read_task_file(pid_t pid, pid_t thread, const char *name, char *text, size_t size)
{
    snprintf(text, size, "/proc/%d/task/%d/%s", pid, thread, name);
    read_proc_file(text, size);
}

void process_end_orphans(struct process *process)
{
    /* The keeper adopts them. Its first child is the process itself. */
    for (int tries = 0; tries < ORPHAN_TRIES; tries++) {
        char children[1024], *at;
        read_task_file(process->keeper, process->keeper, "children", children, sizeof children);
        long pid = strtol(children, &at, 10), orphans = 0;
        while (pid > 0 && (pid = strtol(at, &at, 10)) > 0 && *at == ' ')
            orphans += kill((pid_t)pid, SIGKILL) == 0;
        if (!orphans)
            return;
        poll(NULL, 0, 1);
    }
}

bool process_is_runnable(pid_t pid)
{
    char stat[512];
    read_task_file(pid, pid, "stat", stat, sizeof stat);
    const char *name_end = strrchr(stat, ')');
    return name_end && (text_starts_with(name_end, ") R") || text_starts_with(name_end, ") D"));
}

/* Sums `of_thread` over the threads of the process and of its descendants. */
static double sum_tree(pid_t pid, double (*of_thread)(pid_t, pid_t))
{
    char text[1024], *at;
    double total = 0;
    snprintf(text, sizeof text, "/proc/%d/task", pid);
    DIR *threads = opendir(text);
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (!thread)
            continue;
        total += of_thread(pid, thread);
        read_task_file(pid, thread, "children", text, sizeof text);
        at = text;
        for (long child; (child = strtol(at, &at, 10)) > 0 && *at == ' ';)
            total += sum_tree((pid_t)child, of_thread);
    }
    if (threads)
        closedir(threads);
    return total;
}

static double queued_ms(pid_t pid, pid_t thread)
{
    char text[128]; /* nanoseconds on a core, then in the queue */
    read_task_file(pid, thread, "schedstat", text, sizeof text);
    return (double)strtoull(text + strcspn(text, " "), NULL, 10) / 1e6;
}

double process_queued_ms(const struct process *process)
{
    return sum_tree(process->keeper, queued_ms);
}

/* The first thread stands for its process, and for the children that it has waited for. */
static double used_ms(pid_t pid, pid_t thread)
{
    enum { FIRST_TIME_FIELD = 12, TIME_FIELDS = 4 }; /* counted from the end of the name */
    char text[1024];
    if (thread != pid)
        return 0;
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    read_proc_file(text, sizeof text);
    double ticks = 0;
    const char *at = strrchr(text, ')');
    for (int field = 1; at && field < FIRST_TIME_FIELD + TIME_FIELDS; field++)
        if ((at = strchr(at + 1, ' ')) && field >= FIRST_TIME_FIELD)
            ticks += (double)strtoull(at, NULL, 10);
    return ticks * 1e3 / (double)sysconf(_SC_CLK_TCK);
}

double process_all_cpu_ms(void)
{
    return sum_tree(getpid(), used_ms);
}

bool process_is_deadlocked(pid_t pid)
{
    char text[4096], *at = text;
    read_task_file(pid, pid, "syscall", text, sizeof text);
    unsigned long words[5]; /* the call, then its address, operation, value and time limit */
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = strtoul(at, &at, 0);
    if (words[0] != SYS_futex || !(words[2] & FUTEX_PRIVATE_FLAG) || words[4])
        return false;
    read_task_file(pid, pid, "status", text, sizeof text);
    return strstr(text, "\nThreads:\t1\n") != NULL;
}

void process_close(struct arena *arena, struct process *process, struct process_result *result)
{
    if (!process)
        return;
    bool stopped = !process->ended || process->refused;
    if (process->keeper > 0) {
        shutdown(process->lifeline, SHUT_WR);
        if (!process->ended)
            take_report(process);
        while (waitpid(process->keeper, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    if (result) {
        int status = process->report.status;
        *result = (struct process_result){
            .end = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALED,
            .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
            .out.size = process->out.size,
            .wall_ms = clock_ms() - process->began_ms,
            .cpu_ms = process->report.cpu_ms,
            .peak_mb = process->report.peak_mb,
        };
        result->end = stopped ? PROCESS_STOPPED : result->end;
        result->output = buffer_finish(&process->tail, arena);
        result->out.data = buffer_finish(&process->out, arena);
    }
    close_fd(&process->lifeline);
    close_fd(&process->streams[0]);
    close_fd(&process->streams[1]);
    buffer_free(&process->tail);
    buffer_free(&process->out);
    free(process);
}

bool process_run(struct arena *arena, const struct launch *launch, struct process_result *result,
                 struct error *err)
{
    struct process *process;
    enum process_wake wake = WAKE_ENDED;
    *result = (struct process_result){ .end = PROCESS_STOPPED, .output = "", .out.data = "" };
    if (!process_open(launch, &process, err))
        return false;
    bool ok = process_wait(process, -1, launch->timeout_ms ? launch->timeout_ms : -1, &wake, err);
    process_close(arena, process, result);
    if (wake == WAKE_TIMEOUT)
        result->end = PROCESS_TIMED_OUT;
    return ok || FAIL_WRAP(err, "'%s'", launch->argv.items[0]);
}

bool process_check(struct arena *arena, const struct launch *launch, const char *what,
                   struct process_result *result, struct error *err)
{
    if (!process_run(arena, launch, result, err))
        return false;
    return process_succeeded(result) ||
           FAIL(err, ERROR_INPUT, "%s %s:\n%s", what,
                result->end == PROCESS_TIMED_OUT ? "ran out of time" : "failed",
                text_last_lines(arena, result->output, 15));
}
