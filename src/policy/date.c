#include "policy/date.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { DAY_SECONDS = 86400, FIRST_YEAR = 1970, LAST_YEAR = 9999 };

struct part {
    int value, digits; /* a month's name has no digits */
    char after;
};

/* False if the calendar has no such day. */
static bool day_of(int year, int month, int day_of_month, long *day)
{
    struct tm parts = { .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day_of_month };
    *day = (long)(timegm(&parts) / DAY_SECONDS);
    return year >= FIRST_YEAR && year <= LAST_YEAR && parts.tm_mon == month - 1 &&
           parts.tm_mday == day_of_month;
}

long date_today(void)
{
    time_t now = time(NULL);
    struct tm local;
    localtime_r(&now, &local);
    return (long)((now + local.tm_gmtoff) / DAY_SECONDS);
}

static int month_named(const char *name, size_t length)
{
    static const char *const months[] = { "january",   "february", "march",    "april",
                                          "may",       "june",     "july",     "august",
                                          "september", "october",  "november", "december" };
    for (int month = 0; month < 12 && length >= 3; month++)
        if (strncasecmp(name, months[month], length) == 0)
            return month + 1;
    return 0;
}

static bool read_part(const char **at, struct part *part)
{
    size_t length = strspn(*at, "0123456789");
    *part = (struct part){ .digits = (int)length };
    if (length > 8)
        return false;
    if (length) {
        part->value = (int)strtol(*at, NULL, 10);
        for (const char *suffix = "stndrdth"; *suffix && length <= 2; suffix += 2)
            length += strncasecmp(*at + length, suffix, 2) == 0 ? 2 : 0;
    } else {
        while (isalpha((unsigned char)(*at)[length]))
            length++;
        part->value = month_named(*at, length);
    }
    *at += length;
    part->after = **at;
    return part->digits || part->value;
}

/* Nothing, or a time of day, which does not move the day. */
static bool only_time_follows(const char *rest)
{
    size_t gap = strspn(rest, " Tt,");
    const char *time = rest + gap;
    size_t hour = strspn(time, "0123456789");
    return !*time || (gap && hour && hour <= 2 && time[hour] == ':' &&
                      !time[strspn(time, "0123456789:.+- ZzUTCGMAPamp")]);
}

static bool read_parts(const char *text, struct part parts[3])
{
    text += strspn(text, " \t");
    for (int i = 0; i < 3; i++) {
        text += i ? strspn(text, "-/., ") : 0;
        if (!read_part(&text, &parts[i]))
            return false;
        if (!i && parts[0].digits == 8) {
            int all = parts[0].value;
            parts[0] = (struct part){ all / 10000, 4, '-' };
            parts[1] = (struct part){ all / 100 % 100, 2, '-' };
            parts[2] = (struct part){ all % 100, 2, '\0' };
            break;
        }
    }
    return only_time_follows(text + (*text == '.'));
}

bool date_parse(const char *text, long *day, struct error *err)
{
    struct part parts[3] = { 0 };
    bool read = read_parts(text, parts), exists = false;
    struct part first = parts[0], second = parts[1], third = parts[2];
    if (read && first.digits == 4 && third.digits) {
        exists = day_of(first.value, second.value, third.value, day);
    } else if (read && third.digits == 4 && (first.digits || second.digits)) {
        /* Where dots divide a date, the day comes first. Slashes and dashes go both ways. */
        long month_first;
        bool may_be_day = first.digits && day_of(third.value, second.value, first.value, day);
        bool may_be_month = second.digits && (!first.digits || first.after != '.') &&
                            day_of(third.value, first.value, second.value, &month_first);
        if (may_be_day && may_be_month && *day != month_first) {
            error_set(err, ERROR_INPUT, "'%s' is ambiguous: the day or the month may come first",
                      text);
            return FAIL_HINT(err, "write %d-%02d-%02d or %d-%02d-%02d", third.value, second.value,
                             first.value, third.value, first.value, second.value);
        }
        *day = may_be_month ? month_first : *day;
        exists = may_be_day || may_be_month;
    }
    if (exists)
        return true;
    error_set(err, ERROR_INPUT, "'%s' is not a date", text);
    return FAIL_HINT(err, "write a day of the calendar as YYYY-MM-DD");
}

char *date_text(struct arena *arena, long day)
{
    time_t start = (time_t)day * DAY_SECONDS;
    struct tm parts;
    gmtime_r(&start, &parts);
    return arena_printf(arena, "%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1,
                        parts.tm_mday);
}
