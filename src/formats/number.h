/* number.h: numbers as people and tools of any locale write them. */
#ifndef KILLRATE_FORMATS_NUMBER_H
#define KILLRATE_FORMATS_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Reads "0.5", "0,5", "2,503.1", "2.503,1" and "4.5e-05": the last separator is the decimal one,
 * unless it repeats. NAN for anything else, and for a negative number. */
double number_decimal(const char *text);
/* That decimal separator, or NULL. */
const char *number_decimal_mark(const char *text);
/* Whether the text is like "1,078" or "1.078", which may as well be a thousand. */
bool number_is_ambiguous(const char *text);
/* Reads the digits at `*text` and moves past them. False if there are none, or above 2^31. */
bool number_take(const char **text, uint32_t *number);
/* 0 unless the text, which may be NULL, starts with a number. */
uint32_t number_or_zero(const char *text);

#endif
