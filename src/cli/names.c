#include "cli/names.h"

#include <fnmatch.h>
#include <string.h>

enum { LISTED_NAMES = 5 };

struct matches names_match(struct arena *arena, struct strings ids, const char *name)
{
    for (enum fit fit = FIT_WHOLE; fit < FIT_NONE; fit++) {
        struct strings found = { 0 };
        for (size_t i = 0; i < ids.count; i++)
            if (fit == FIT_WHOLE ? text_equal(ids.items[i], name)
                : fit == FIT_END ? text_ends_with(ids.items[i], name)
                                 : strstr(ids.items[i], name) != NULL)
                LIST_PUSH(arena, &found, ids.items[i]);
        strings_sort(&found);
        if (found.count)
            return (struct matches){ fit, found };
    }
    return (struct matches){ FIT_NONE, text_closest(arena, name, ids, LISTED_NAMES) };
}

const char *names_listed(struct arena *arena, struct matches matches)
{
    matches.ids.count = matches.ids.count < LISTED_NAMES ? matches.ids.count : LISTED_NAMES;
    return strings_join(arena, matches.ids, ", ");
}

static bool pin_matches(const char *pin, const char *id)
{
    return (text_starts_with(id, pin) && *pin && id[strlen(pin)] &&
            (strchr(":[/", id[strlen(pin)]) || text_ends_with(pin, "/"))) ||
           (strchr(pin, '*') && fnmatch(pin, id, 0) == 0);
}

static bool add_pin(struct arena *arena, const struct ranking *ranking, const char *pin,
                    struct ids *pins, struct error *err)
{
    const struct matrix *matrix = ranking->matrix;
    uint32_t exact = map_get(&matrix->test_ids, pin);
    size_t matched = 0, before = pins->count;
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        if (exact == NOT_FOUND ? !pin_matches(pin, matrix->tests.items[t].id) : t != exact)
            continue;
        matched++;
        if (ranking->ranks[t].judgement.verdict != VERDICT_QUARANTINE)
            LIST_PUSH(arena, pins, t);
    }
    if (pins->count > before)
        return true;
    if (matched) {
        error_set(err, ERROR_INPUT, "cannot pin '%s': it is in QUARANTINE", pin);
        return FAIL_HINT(err, "fix it, and lift its freeze if it has one");
    }
    struct strings near = text_closest(arena, pin, matrix_test_ids(arena, matrix), 3);
    error_set(err, ERROR_INPUT, "cannot pin '%s': no test is called that", pin);
    return near.count ? FAIL_HINT(err, "try %s", strings_join(arena, near, ", "))
                      : FAIL_HINT(err, "'killrate rank --all' lists the tests");
}

bool pins_find(struct arena *arena, const struct ranking *ranking, struct strings pins,
               struct ids *tests, struct error *err)
{
    struct ids found = { 0 };
    for (size_t i = 0; i < pins.count; i++)
        if (!add_pin(arena, ranking, pins.items[i], &found, err))
            return false;
    ids_sort(&found);
    *tests = found;
    return true;
}
