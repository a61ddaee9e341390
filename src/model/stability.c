#include "model/stability.h"

#include <math.h>

enum stability test_stability(const struct test *test)
{
    struct tally alone = test->alone, suite = test->suite;
    if (!alone.failed && !suite.failed)
        return alone.skipped + suite.skipped && !(alone.passed + suite.passed) ? STABILITY_SKIPPED
                                                                               : STABILITY_STABLE;
    if (!alone.passed && !alone.skipped && !suite.passed && !suite.skipped)
        return STABILITY_BROKEN;
    if (!suite.failed && suite.passed && !alone.passed)
        return STABILITY_ORDER_DEPENDENT;
    return STABILITY_FLAKY;
}

bool test_is_sound(const struct test *test)
{
    return test_stability(test) <= STABILITY_SKIPPED;
}

bool test_votes(const struct test *test)
{
    return !test->frozen && test_is_sound(test);
}

double test_pass_share(const struct test *test)
{
    uint32_t red = test->alone.failed + test->suite.failed;
    uint32_t green =
        test->alone.passed + test->suite.passed + test->alone.skipped + test->suite.skipped;
    return red + green ? (double)green / (red + green) : NAN;
}
