/* date.h: calendar days, as people write them. A day is counted from 1970-01-01. */
#ifndef KILLRATE_POLICY_DATE_H
#define KILLRATE_POLICY_DATE_H

#include "base/error.h"

/* In the local time zone. */
long date_today(void);
/* Takes 2026-02-01, 2026-2-1, 2026/02/01, 20260201, 31.01.2026, 1 Feb 2026 and February 1, 2026,
 * each with a time after it or not. 01/02/2026 is refused, since its order is not known. */
bool date_parse(const char *text, long *day, struct error *err);
/* "2026-02-01". */
char *date_text(struct arena *arena, long day);

#endif
