/* error.h: what went wrong and what to do next. Only main prints an error. */
#ifndef KILLRATE_BASE_ERROR_H
#define KILLRATE_BASE_ERROR_H

#include <stdbool.h>

#include "base/arena.h"

enum error_kind {
    ERROR_NONE,
    ERROR_CHECK,       /* exit 1: a check failed */
    ERROR_INPUT,       /* exit 2: bad usage or input */
    ERROR_UNTRUSTED,   /* exit 2: a measurement that cannot be trusted */
    ERROR_SYSTEM,      /* exit 2: the machine refused something */
    ERROR_INTERRUPTED, /* exit 130 */
};

struct error {
    enum error_kind kind;
    char message[4096];
    char hint[512];
};

void error_set(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
/* Like error_set, with the reason that errno gives at the end, and a hint for a full disk. */
void error_set_system(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_hint(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts what the caller was doing before the message. */
void error_wrap(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
int error_exit_code(const struct error *err);

/* Each is false, for `return FAIL(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_SYSTEM(...) (error_set_system(__VA_ARGS__), false)
#define FAIL_HINT(...) (error_hint(__VA_ARGS__), false)
#define FAIL_WRAP(...) (error_wrap(__VA_ARGS__), false)

#endif
