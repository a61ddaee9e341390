/* duration.h: times as people write them. Both functions give NAN for any other text. */
#ifndef KILLRATE_BASE_DURATION_H
#define KILLRATE_BASE_DURATION_H

/* "500ms", "1m30s", "2 hours". */
double duration_ms(const char *text);
/* The plain number before `unit`, as in "20%" or "10x". The unit may be empty. */
double duration_number(const char *text, const char *unit);

#endif
