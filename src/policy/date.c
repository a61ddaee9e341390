#include "policy/date.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define MONTH_FIRST "%m/%d/%Y"

enum { DAY_SECONDS = 86400, FIRST_YEAR = 1970 };

/* Of what plain_date gives. */
static const char *const formats[] = { "%Y/%m/%d", "%Y/%b/%d", "%d/%m/%Y",
                                       "%d/%b/%Y", "%b/%d/%Y", MONTH_FIRST };

long date_today(void)
{
    time_t now = time(NULL);
    struct tm local;
    localtime_r(&now, &local);
    return (long)((now + local.tm_gmtoff) / DAY_SECONDS);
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

/* The three parts with slashes between them, or "": "Sept. 1st, 2026 09:00" is "Sep/1/2026". */
static const char *plain_date(struct arena *arena, const char *text)
{
    struct strings parts = { 0 };
    if (strspn(text, DIGITS) == 8)
        text = arena_printf(arena, "%.4s-%.2s-%s", text, text + 4, text + 6);
    while (parts.count < 3) {
        text += parts.count ? strspn(text, "-/., ") : 0;
        size_t digits = strspn(text, DIGITS), letters = strspn(text, LETTERS);
        LIST_PUSH(arena, &parts, arena_copy(arena, text, letters > 3 ? 3 : digits + letters));
        text += digits + letters;
        for (const char *suffix = "stndrdth"; *suffix && digits; suffix += 2)
            text += strncasecmp(text, suffix, 2) == 0 ? 2 : 0;
    }
    return only_time_follows(text + (*text == '.')) ? strings_join(arena, parts, "/") : "";
}

/* False also if the calendar has no such day. */
static bool read_as(const char *plain, const char *format, long *day)
{
    struct tm parts = { 0 };
    const char *end = strptime(plain, format, &parts);
    int day_of_month = parts.tm_mday;
    *day = (long)(timegm(&parts) / DAY_SECONDS);
    return end && !*end && parts.tm_year + 1900 >= FIRST_YEAR && parts.tm_mday == day_of_month;
}

bool date_parse(const char *text, long *day, struct error *err)
{
    struct arena *arena = arena_new();
    const char *start = text + strspn(text, " \t"), *plain = plain_date(arena, start);
    /* Where dots divide a date, the day comes first. Slashes and dashes go both ways. */
    bool is_dotted = start[strspn(start, DIGITS)] == '.';
    long days[COUNT_OF(formats)] = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!is_dotted || !text_equal(formats[i], MONTH_FIRST))
            count += read_as(plain, formats[i], &days[count]) && (!count || days[count] != days[0]);
    *day = days[0];
    if (count > 1) {
        error_set(err, ERROR_INPUT, "'%s' is ambiguous: the day or the month may come first", text);
        error_hint(err, "write %s or %s", date_text(arena, days[0]), date_text(arena, days[1]));
    } else if (!count) {
        error_set(err, ERROR_INPUT, "'%s' is not a date", text);
        error_hint(err, "write a day of the calendar as YYYY-MM-DD");
    }
    arena_free(arena);
    return count == 1;
}

char *date_text(struct arena *arena, long day)
{
    time_t start = (time_t)day * DAY_SECONDS;
    struct tm parts;
    gmtime_r(&start, &parts);
    return arena_printf(arena, "%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1,
                        parts.tm_mday);
}
