#include "base/cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

bool cleanup_arrange(struct cleanup *cleanup, const char *path, struct strings argv,
                     struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_SYSTEM(err, "cannot make a pipe");
    struct arena *arena = arena_new();
    struct strings words = { 0 };
    strings_add(arena, &words, "sh", "-c", "read -r _; [ ! -e \"$0\" ] || exec \"$@\"", path, NULL);
    strings_extend(arena, &words, argv);
    LIST_PUSH(arena, &words, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_init(&attributes);
    /* So that Ctrl-C does not reach it. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int problem = posix_spawn(&cleanup->pid, "/bin/sh", &actions, &attributes,
                              (char *const *)words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(arena);
    close(ends[0]);
    cleanup->lifeline = ends[1];
    if (!problem)
        return true;
    close(ends[1]);
    cleanup->pid = 0;
    errno = problem;
    return FAIL_SYSTEM(err, "cannot start /bin/sh");
}

void cleanup_run(struct cleanup *cleanup)
{
    if (!cleanup->pid)
        return;
    close(cleanup->lifeline);
    while (waitpid(cleanup->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    cleanup->pid = 0;
}
