/* interrupt.h: Ctrl-C, SIGTERM and SIGHUP, turned into a descriptor that every wait can watch. */
#ifndef KILLRATE_BASE_INTERRUPT_H
#define KILLRATE_BASE_INTERRUPT_H

#include "base/error.h"

/* From here on those signals no longer end the program: its waits fail, and it cleans up. */
void interrupt_watch(void);
/* Becomes readable, and stays so, once a signal came. -1 before interrupt_watch. */
int interrupt_fd(void);
/* False, with ERROR_INTERRUPTED, once a signal came. */
bool interrupt_check(struct error *err);
/* Acts as such a signal after `ms`. 0 calls that off. */
void interrupt_after(double ms);
/* Forgets the signals so far, so that waits work again. True if any came other than by the timer.
 */
bool interrupt_take(void);

#endif
