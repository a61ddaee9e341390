#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "calc.h"

int main(int argc, char **argv)
{
    const char *name = argv[argc - 1];
    if (!strcmp(name, "strong"))
        assert(add(2, 3) == 5);
    if (!strcmp(name, "tautology"))
        add(2, 3);
    if (!strcmp(name, "slow")) {
        nanosleep(&(struct timespec){ 0, 300000000 }, NULL);
        return add(1, 1) != 2;
    }
    if (!strcmp(name, "crashes"))
        first(NULL);
    if (!strcmp(name, "hangs"))
        halvings(0);
    if (!strcmp(name, "last"))
        return first(&argc) != 2;
    if (!strcmp(name, "child")) {
        int status;
        if (fork() == 0)
            execve(argv[0], (char *[]){ argv[0], "strong", NULL }, (char *[]){ NULL });
        return wait(&status) < 0 || status != 0;
    }
    return 0;
}
