#include "cli/budget.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static double read_time_ms(const char *at)
{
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

bool budget_parse(const char *text, const struct selector *selector, struct goal *goal,
                  struct error *err)
{
    bool timed = selector->targets->matrix->run.timed;
    const char *rest = text;
    double percent = read_number(&rest), suite = selector_suite_cost(selector);
    goal->aim = timed ? AIM_TIME : AIM_COUNT;
    if (text_equal(rest, "%") && percent > 0 && percent <= 100) {
        goal->limit = suite * percent / 100;
        goal->limit = timed ? goal->limit : fmax(1, floor(goal->limit + 1e-9));
        return true;
    }
    goal->limit = read_time_ms(text);
    if (!(goal->limit > 0)) {
        error_set(err, ERROR_INPUT, "'%s' is not a budget", text);
        return FAIL_HINT(err, "give a time with its unit (500ms, 30s, 2m), or up to 100%%");
    }
    if (timed)
        return true;
    error_set(err, ERROR_INPUT, "the matrix has no durations, so '%s' cannot be a budget", text);
    return FAIL_HINT(err, "give --count N, or a percentage of the tests");
}
