/* machine.h: names the hardware, since costs compare only on one kind of machine. */
#ifndef KILLRATE_BASE_MACHINE_H
#define KILLRATE_BASE_MACHINE_H

#include "base/arena.h"

/* "AMD EPYC 7B13, 8 cores, Linux x86_64". Two hosts of one kind get the same text. */
char *machine_describe(struct arena *arena);

#endif
