/* Lets a fork go back to how it began, which costs far less than ending it and making another.
 * It forks an idle copy of itself, from which it later reads the pages that it has written.
 * Wherever it cannot go back, it ends as it would have. See reused_fork.py. */
#include "checkpoint.h"

#include <linux/sched.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum { DEEPEST_STACK = 64 << 20 };

/* A fork that has gone back is READY, and stops until its parent has CALLED it with SIGCONT. */
enum { WORKING, READY, CALLED };

/* In memory that the parent shares. */
struct notes {
    int32_t copy; /* its pid; it is the parent's child too, so that no test meets it */
    int32_t state;
    int32_t ending; /* the signal that would have ended its work, or 0 */
};

/* Its mapping is shared, so going back leaves it alone. */
static struct checkpoint {
    int process;
    volatile struct notes *notes;
    uintptr_t stack_start;
    sigset_t blocked;
    struct system system;
    struct mappings mappings;
    struct pages pages;
} *saved;
static jmp_buf start;

static void block_signals(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, before);
}

static _Noreturn void end_process(int ending)
{
    if (ending) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, ending);
        sigaction(ending, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
        kill(getpid(), ending);
        sigprocmask(SIG_UNBLOCK, &one, NULL);
    }
    _exit(0);
}

/* It must run below the part of the stack that it puts back. */
static _Noreturn __attribute__((noinline)) void restore(int ending, volatile char *gap)
{
    *gap = 0;
    if (!system_restore(&saved->system) || !mappings_restore(&saved->mappings) ||
        !pages_restore(&saved->pages, &saved->mappings, saved->notes->copy))
        end_process(ending);
    saved->notes->ending = ending;
    _longjmp(start, 1);
}

/* Makes killrate_checkpoint return again, or else ends the process: with the signal `ending`, if
 * that is not 0. */
_Noreturn void killrate_go_back(int ending)
{
    intptr_t above = saved ? (intptr_t)((uintptr_t)&ending - saved->stack_start) : 0;
    block_signals(NULL);
    if (!saved || saved->process != getpid() || above < -DEEPEST_STACK || above > DEEPEST_STACK)
        end_process(ending);
    restore(ending, __builtin_alloca(PAGE + (above > 0 ? (size_t)above : 0)));
}

/* It changes no memory but the stack below its caller. */
static __attribute__((noinline)) bool fork_copy(volatile struct notes *notes, long process)
{
    long copy = syscall(SYS_clone, (long)(CLONE_PARENT | CLONE_PARENT_SETTID), NULL, &notes->copy,
                        NULL, NULL);
    if (copy)
        return copy > 0;
    syscall(SYS_prctl, PR_SET_PDEATHSIG, (long)SIGKILL);
    syscall(SYS_prctl, PR_SET_PTRACER, process);
    for (;;)
        syscall(SYS_ppoll, NULL, 0L, NULL, NULL);
}

static void wait_for_work(void)
{
    int peak = open_file("/proc/self/clear_refs", O_WRONLY);
    saved->notes->state = READY;
    while (saved->notes->state != CALLED)
        kill(saved->process, SIGSTOP);
    saved->notes->state = WORKING;
    syscall(SYS_write, peak, "5", 1L); /* the peak of memory starts anew */
    syscall(SYS_close, peak);
}

/* Returns false, and then true each time that the process has gone back and is to work again. It
 * goes back at once on `hang_signals`, which end with 0. The open `descriptors` must ascend. */
int killrate_checkpoint(struct notes *notes, const int *hang_signals, const int *descriptors,
                        size_t count)
{
    struct checkpoint *room = mmap(NULL, sizeof *room, PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    saved = room == MAP_FAILED ? NULL : room;
    if (!saved)
        return false;
    saved->notes = notes;
    saved->stack_start = ((uintptr_t)__builtin_frame_address(0) - PAGE / 4) / PAGE * PAGE;
    for (; *hang_signals; hang_signals++)
        sigaction(*hang_signals, &(struct sigaction){ .sa_handler = killrate_go_back }, NULL);
    syscall(SYS_prctl, PR_SET_PDEATHSIG, (long)SIGKILL);
    block_signals(&saved->blocked);
    if (_setjmp(start)) {
        wait_for_work();
        sigprocmask(SIG_SETMASK, &saved->blocked, NULL);
        return true;
    }
    if (system_save(&saved->system, descriptors, count) &&
        mappings_save(&saved->mappings, saved->stack_start) &&
        pages_save(&saved->pages, &saved->mappings) && fork_copy(notes, getpid()))
        saved->process = getpid();
    sigprocmask(SIG_SETMASK, &saved->blocked, NULL);
    return false;
}
