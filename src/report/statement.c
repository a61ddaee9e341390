#include "report/statement.h"

enum { LISTED_NAMES = 3 };

const char *percent_text(struct arena *arena, double share)
{
    if (share > 0.99 && share < 1 - 1e-9)
        return "99%";
    return share > 0 && share < 0.01 ? "under 1%" : arena_printf(arena, "%.0f%%", share * 100);
}

const char *number_text(struct arena *arena, size_t count)
{
    const char *groups = "";
    for (; count >= 1000; count /= 1000)
        groups = arena_printf(arena, ",%03zu%s", count % 1000, groups);
    return arena_printf(arena, "%zu%s", count, groups);
}

const char *count_text(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%s %s%s", number_text(arena, count), noun, text_plural(count));
}

const char *list_text(struct arena *arena, struct strings names)
{
    size_t more = names.count > LISTED_NAMES + 1 ? names.count - LISTED_NAMES : 0;
    names.count -= more;
    const char *listed = strings_join(arena, names, ", ");
    return more ? arena_printf(arena, "%s and %s more", listed, number_text(arena, more)) : listed;
}
