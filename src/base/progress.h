/* progress.h: what killrate says on stderr while it works. Safe from any thread; NULL is silent. */
#ifndef KILLRATE_BASE_PROGRESS_H
#define KILLRATE_BASE_PROGRESS_H

#include <stdbool.h>

#include "base/arena.h"

struct progress;

/* `quiet` leaves only warnings. */
struct progress *progress_new(struct arena *arena, bool quiet);
void progress_note(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
void progress_warn(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
/* Starts counting `total` steps: one line that redraws on a terminal, a few plain ones elsewhere.
 */
void progress_begin(struct progress *progress, const char *label, size_t total);
void progress_step(struct progress *progress);
/* The same line, for a caller that keeps its own count. `total` may be 0, and `left_ms` NAN. */
void progress_show(struct progress *progress, const char *label, size_t done, size_t total,
                   double left_ms);
void progress_end(struct progress *progress);

/* Prints to stderr with the control characters of each line written out. */
void progress_print(const char *prefix, const char *text);

#endif
