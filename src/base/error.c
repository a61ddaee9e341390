#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define FORMAT_INTO(target, format)                                                                \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        vsnprintf(target, sizeof(target), format, args);                                           \
        va_end(args);                                                                              \
    } while (0)

static void message_append(struct error *err, const char *text)
{
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %.*s",
             (int)(sizeof err->message - used), text);
}

void error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    FORMAT_INTO(err->message, format);
    err->kind = kind;
    err->hint[0] = '\0';
}

void error_set_system(struct error *err, const char *format, ...)
{
    int cause = errno;
    FORMAT_INTO(err->message, format);
    message_append(err, strerror(cause));
    err->kind = ERROR_SYSTEM;
    err->hint[0] = '\0';
    if (cause == ENOSPC || cause == EDQUOT)
        error_hint(err, "the disk is full: free some space, lower --jobs, or point TMPDIR at a "
                        "larger disk");
}

void error_hint(struct error *err, const char *format, ...)
{
    FORMAT_INTO(err->hint, format);
}

void error_wrap(struct error *err, const char *format, ...)
{
    if (err->kind == ERROR_INTERRUPTED)
        return;
    char inner[sizeof err->message];
    memcpy(inner, err->message, sizeof inner);
    FORMAT_INTO(err->message, format);
    message_append(err, inner);
}

int error_exit_code(const struct error *err)
{
    static const int codes[] = { [ERROR_NONE] = 2,   [ERROR_CHECK] = 1,
                                 [ERROR_INPUT] = 2,  [ERROR_UNTRUSTED] = 2,
                                 [ERROR_SYSTEM] = 2, [ERROR_INTERRUPTED] = 130 };
    return codes[err->kind];
}
