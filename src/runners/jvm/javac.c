#include "runners/jvm/javac.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define COMPILE_LIMIT_MS 600e3

bool javac_open(struct javac *javac, struct launch launch, struct error *err)
{
    int requests[2] = { -1, -1 }, answers[2] = { -1, -1 };
    bool ok = (pipe2(requests, O_CLOEXEC) == 0 && pipe2(answers, O_CLOEXEC) == 0) ||
              FAIL_SYSTEM(err, "cannot make a pipe");
    launch.fds[0] = requests[0];
    launch.fds[1] = answers[1];
    launch.fd_count = 2;
    ok = ok && process_open(&launch, &javac->process, err);
    const int unused[] = { requests[0], answers[1], ok ? -1 : requests[1], ok ? -1 : answers[0] };
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        if (unused[i] >= 0)
            close(unused[i]);
    javac->requests = requests[1];
    javac->answers = answers[0];
    return ok;
}

/* Stops short of the closing NUL if the compiler ends. */
static bool read_answer(struct javac *javac, struct buffer *answer, struct error *err)
{
    while (!answer->size || answer->bytes[answer->size - 1]) {
        enum process_wake wake;
        char chunk[4096];
        if (!process_wait(javac->process, javac->answers, COMPILE_LIMIT_MS, &wake, err))
            return false;
        ssize_t size = wake == WAKE_READABLE ? read(javac->answers, chunk, sizeof chunk) : 0;
        if (size <= 0)
            break;
        buffer_add(answer, chunk, (size_t)size);
    }
    return true;
}

bool javac_compile(struct arena *arena, struct javac *javac, struct strings arguments,
                   const char **refusal, struct error *err)
{
    const char *request = arena_printf(arena, "%s\n", strings_join(arena, arguments, "\t"));
    struct buffer answer = { 0 };
    bool ok = !file_write_all(javac->requests, request, strlen(request)) ||
              read_answer(javac, &answer, err);
    bool whole = answer.size > 1 && !answer.bytes[answer.size - 1];
    const char *text = buffer_finish(&answer, arena);
    /* 1 is for errors in the code; more is for errors in the call or the compiler. */
    if (ok && (!whole || *text > '1'))
        return FAIL(err, ERROR_SYSTEM, "the Java compiler failed:\n%s",
                    text_last_lines(arena, whole ? text + 1 : process_output(javac->process), 15));
    *refusal = *text == '1' ? text + 1 : NULL;
    return ok;
}

void javac_close(struct javac *javac)
{
    if (!javac->process)
        return;
    close(javac->requests);
    close(javac->answers);
    process_close(NULL, javac->process, NULL);
    javac->process = NULL;
}
