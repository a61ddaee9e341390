/* Asks the system, in one go, what system_state.py would ask it after each test. It takes the
 * calls from the process's own libc. */
#include <fcntl.h>
#include <limits.h>
#include <linux/stat.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static uint64_t mix_text(uint64_t hash, const char *text)
{
    while (text && *text)
        hash = mix(hash, (unsigned char)*text++);
    return hash;
}

struct places {
    const char *temp;
    uint64_t changes; /* the descriptor that watches the project's copy */
};

/* A hash of the working folder, the locale, the children and the writes to the copy; 0 if one is
 * not known. Its lowest bit says whether the temporary folder has a time other than 0. */
uint64_t killrate_system_digest(const struct places *places)
{
    static char folder[PATH_MAX];
    struct statx temp;
    struct rusage children;
    siginfo_t child;
    int writes = 0;
    /* An older glibc has no `stat` to link to. */
    if (syscall(SYS_statx, AT_FDCWD, places->temp, 0, STATX_MTIME, &temp) != 0 ||
        ioctl((int)places->changes, FIONREAD, &writes) != 0 || !getcwd(folder, sizeof folder) ||
        getrusage(RUSAGE_CHILDREN, &children) != 0)
        return 0;
    uint64_t hash = mix_text(mix_text(1, folder), setlocale(LC_ALL, NULL));
    hash = mix(mix(hash, (uint64_t)writes), (uint64_t)children.ru_minflt);
    hash = mix(hash, waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0);
    return hash << 1 | (temp.stx_mtime.tv_sec != 0);
}
