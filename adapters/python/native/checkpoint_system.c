/* Saves what the kernel holds for a process, apart from its memory. What tests often change is put
 * back, and the rest is only compared. */
#include <linux/stat.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "checkpoint.h"

enum { CLOSE_RANGE = 436 }; /* on every processor; older headers lack it */

/* How the lines of /proc/self/status start that must stay as they are. */
static const char *const steady_lines[] = {
    "Name", "Umask",  "Uid",    "Gid", "Groups",     "NSpgid",  "NSsid",        "VmLck",
    "THP_", "SigPnd", "ShdPnd", "Cap", "NoNewPrivs", "Seccomp", "Cpus_allowed", "Threads",
};

static uint64_t mix_status(uint64_t hash, const char *at)
{
    for (; *at; at++) {
        bool is_steady = false;
        for (size_t i = 0; i < sizeof steady_lines / sizeof *steady_lines; i++)
            is_steady |=
                *at == *steady_lines[i] && !strncmp(at, steady_lines[i], strlen(steady_lines[i]));
        for (; *at != '\n'; at++)
            hash = is_steady ? mix(hash, (unsigned char)*at) : hash;
    }
    return hash;
}

static uint64_t mix_file(uint64_t hash, int fd)
{
    struct statx file = { 0 };
    syscall(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_INO, &file);
    return mix(mix(hash, file.stx_ino), (uint64_t)file.stx_dev_major << 32 | file.stx_dev_minor);
}

/* 0 if it is not known. */
static uint64_t digest_of(struct system *system)
{
    struct rusage children;
    siginfo_t child;
    if (!read_text("/proc/self/status", system->text, sizeof system->text) ||
        getrusage(RUSAGE_CHILDREN, &children) != 0 ||
        waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0)
        return 0;
    uint64_t hash = mix_file(mix_status(1, system->text), AT_FDCWD);
    hash = mix(mix(hash, (uint64_t)children.ru_minflt), (uint64_t)getpriority(PRIO_PROCESS, 0));
    for (size_t i = 0; i < system->descriptor_count; i++)
        hash = mix_file(hash, system->descriptors[i]);
    for (long resource = 0; resource < RLIM_NLIMITS; resource++) {
        uint64_t limits[2] = { 0 };
        syscall(SYS_prlimit64, 0L, resource, NULL, limits);
        hash = mix(mix(hash, limits[0]), limits[1]);
    }
    return hash | 1;
}

static bool close_others(const struct system *system)
{
    unsigned first = 0;
    for (size_t i = 0; i < system->descriptor_count; i++) {
        unsigned kept = (unsigned)system->descriptors[i];
        if (first < kept && syscall(CLOSE_RANGE, first, kept - 1, 0) != 0)
            return false;
        first = kept + 1;
    }
    return syscall(CLOSE_RANGE, first, ~0U, 0) == 0;
}

bool system_save(struct system *saved, const int *descriptors, size_t count)
{
    if (count > MOST_DESCRIPTORS)
        return false;
    saved->descriptor_count = count;
    memmove(saved->descriptors, descriptors, count * sizeof *descriptors);
    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, NULL, &saved->actions[signal]);
    sigaltstack(NULL, &saved->signal_stack);
    saved->digest = digest_of(saved);
    return saved->digest;
}

bool system_restore(struct system *saved)
{
    for (long timer = ITIMER_REAL; timer <= ITIMER_PROF; timer++)
        syscall(SYS_setitimer, timer, &(struct itimerval){ 0 }, NULL);
    if (!close_others(saved) || digest_of(saved) != saved->digest)
        return false;
    /* These locks are a process's own, and end with it. */
    for (size_t i = 0; i < saved->descriptor_count; i++)
        syscall(SYS_fcntl, saved->descriptors[i], F_SETLK, &(struct flock){ .l_type = F_UNLCK });
    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, &saved->actions[signal], NULL);
    return sigaltstack(&saved->signal_stack, NULL) == 0;
}
