#include "base/duration.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const struct {
    const char *names;
    double ms;
} units[] = {
    { "ms", 1 },
    { "s|sec|secs|second|seconds", 1e3 },
    { "m|min|mins|minute|minutes", 60e3 },
    { "h|hour|hours", 3600e3 },
};

/* NAN if no plain number stands there. */
static double read_number(const char **at)
{
    char *end;
    *at += strspn(*at, " ");
    double number = strtod(*at, &end);
    bool plain = end != *at && end == *at + strspn(*at, "0123456789.");
    *at = end + strspn(end, " ");
    return plain ? number : NAN;
}

double duration_ms(const char *text)
{
    const char *at = text;
    double total_ms = 0;
    while (*at && !isnan(total_ms)) {
        double number = read_number(&at), unit_ms = NAN;
        size_t length = strcspn(at, "0123456789. ");
        char name[8] = "";
        memcpy(name, at, length < sizeof name ? length : 0);
        for (size_t i = 0; i < COUNT_OF(units); i++)
            unit_ms = text_in_list(units[i].names, '|', name) ? units[i].ms : unit_ms;
        total_ms += number * unit_ms;
        at += length + strspn(at + length, " ");
    }
    return total_ms;
}

double duration_number(const char *text, const char *unit)
{
    double number = read_number(&text);
    return text_equal(text, unit) ? number : NAN;
}
