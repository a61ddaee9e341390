#include "cli/budget.h"

#include <math.h>

#include "base/duration.h"

bool budget_parse(const char *text, const struct selector *selector, struct goal *goal,
                  struct error *err)
{
    bool timed = selector->targets->matrix->run.timed;
    double percent = duration_number(text, "%"), suite = selector_suite_cost(selector);
    goal->aim = timed ? AIM_TIME : AIM_COUNT;
    if (percent > 0 && percent <= 100) {
        goal->limit = suite * percent / 100;
        goal->limit = timed ? goal->limit : fmax(1, floor(goal->limit + 1e-9));
        return true;
    }
    goal->limit = duration_ms(text);
    if (!(goal->limit > 0)) {
        error_set(err, ERROR_INPUT, "'%s' is not a budget", text);
        return FAIL_HINT(err, "give a time with its unit (500ms, 30s, 2m), or up to 100%%");
    }
    if (timed)
        return true;
    error_set(err, ERROR_INPUT, "the matrix has no durations, so '%s' cannot be a budget", text);
    return FAIL_HINT(err, "give --count N, or a percentage of the tests");
}
