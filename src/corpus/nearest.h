/* nearest.h: where a text that a file no longer holds has most likely gone. No I/O. */
#ifndef KILLRATE_CORPUS_NEAREST_H
#define KILLRATE_CORPUS_NEAREST_H

#include "base/text.h"

/* "; the nearest text is at line 12: '...'", to end a message with. "" if nothing resembles it. */
const char *nearest_describe(struct arena *arena, struct bytes content, struct bytes wanted);

#endif
