#include "base/progress.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { TERMINAL_EVERY_MS = 100, PLAIN_EVERY_MS = 10000 };

struct progress {
    pthread_mutex_t lock;
    bool quiet, terminal, line_drawn;
    const char *label;
    _Atomic size_t done;
    size_t total;
    double began_ms, shown_ms;
};

struct progress *progress_new(struct arena *arena, bool quiet)
{
    struct progress *progress = ARENA_NEW(arena, struct progress);
    pthread_mutex_init(&progress->lock, NULL);
    progress->quiet = quiet;
    progress->shown_ms = clock_ms();
    progress->terminal =
        isatty(STDERR_FILENO) && !getenv("CI") && !text_equal(getenv("TERM"), "dumb");
    return progress;
}

void progress_print(const char *prefix, const char *text)
{
    struct arena *arena = arena_new();
    struct strings lines = text_split(arena, text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        fprintf(stderr, "%s%s\n", i ? "" : prefix, text_printable(arena, lines.items[i]));
    arena_free(arena);
}

static void erase_line(struct progress *progress)
{
    if (progress->line_drawn)
        fputs("\r\x1b[K", stderr);
    progress->line_drawn = false;
}

PRINTF_LIKE(3, 0) static void say(struct progress *progress, const char *prefix, const char *format,
                                  va_list args)
{
    struct arena *arena = arena_new();
    pthread_mutex_lock(&progress->lock);
    erase_line(progress);
    progress_print(prefix, arena_vprintf(arena, format, args));
    pthread_mutex_unlock(&progress->lock);
    arena_free(arena);
}

void progress_note(struct progress *progress, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (progress && !progress->quiet)
        say(progress, "", format, args);
    va_end(args);
}

void progress_warn(struct progress *progress, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (progress)
        say(progress, "warning: ", format, args);
    va_end(args);
}

void progress_begin(struct progress *progress, const char *label, size_t total)
{
    if (!progress)
        return;
    progress->label = label;
    progress->done = 0;
    progress->total = total;
    progress->began_ms = progress->shown_ms = clock_ms();
}

void progress_show(struct progress *progress, const char *label, size_t done, size_t total,
                   double left_ms)
{
    if (!progress || progress->quiet)
        return;
    pthread_mutex_lock(&progress->lock);
    double now_ms = clock_ms();
    if (now_ms - progress->shown_ms >= (progress->terminal ? TERMINAL_EVERY_MS : PLAIN_EVERY_MS)) {
        struct arena *arena = arena_new();
        erase_line(progress);
        fprintf(stderr, "%s: %zu", label, done);
        if (total)
            fprintf(stderr, " of %zu", total);
        if (!isnan(left_ms))
            fprintf(stderr, ", about %s left", text_duration(arena, left_ms));
        fputs(progress->terminal ? "" : "\n", stderr);
        progress->line_drawn = progress->terminal;
        progress->shown_ms = now_ms;
        arena_free(arena);
    }
    pthread_mutex_unlock(&progress->lock);
}

void progress_step(struct progress *progress)
{
    if (!progress)
        return;
    size_t done = ++progress->done, total = progress->total;
    /* The first few of many steps are often the long ones. */
    bool telling = done >= 20 || done * 4 >= total;
    if (done < total)
        progress_show(progress, progress->label, done, total,
                      telling ? (clock_ms() - progress->began_ms) / (double)done *
                                    (double)(total - done)
                              : NAN);
}

void progress_end(struct progress *progress)
{
    if (!progress)
        return;
    erase_line(progress);
    progress->total = 0;
}
